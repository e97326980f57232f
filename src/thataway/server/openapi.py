"""The OpenAPI document of the REST methods, made from the tools' models."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from thataway.server.refusals import HTTP_STATUS
from thataway.tools.common.tool import Tool

_COMPONENT = "#/components/schemas/{model}"
_GUARD_STATUSES = (408, 413, 421)
_KEY_SCHEMES = {
    "header": {"type": "apiKey", "in": "header", "name": "X-Goog-Api-Key"},
    "query": {"type": "apiKey", "in": "query", "name": "key"},
    "bearer": {"type": "http", "scheme": "bearer"},
}


class ErrorStatus(BaseModel):
    code: int
    message: str
    status: str
    details: list[dict[str, Any]]


class ErrorBody(BaseModel):
    error: ErrorStatus


def openapi_document(tools: Sequence[Tool[Any, Any]]) -> dict[str, Any]:
    models: list[type[BaseModel]] = [ErrorBody, *(model for tool in tools for model in (tool.request, tool.response))]
    references, schemas = models_json_schema([(model, "validation") for model in models], ref_template=_COMPONENT)

    def content(model: type[BaseModel]) -> dict[str, Any]:
        return {"content": {"application/json": {"schema": references[model, "validation"]}}}

    failure = {"$ref": "#/components/responses/Failure"}
    failures = {str(status): failure for status in sorted({*HTTP_STATUS.values(), *_GUARD_STATUSES})}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Thataway", "version": version("thataway"), "license": {"name": "Apache-2.0"}},
        # The empty choice is a server that has no keys.
        "security": [{}, *({scheme: []} for scheme in _KEY_SCHEMES)],
        "paths": {
            f"/v1:{tool.rest_method}": {
                "post": {
                    "operationId": tool.rest_method,
                    "summary": tool.title,
                    "description": tool.description,
                    "requestBody": {"required": True, **content(tool.request)},
                    "responses": {"200": {"description": "The answer.", **content(tool.response)}, **failures},
                }
            }
            for tool in tools
        },
        "components": {
            "schemas": schemas["$defs"],
            "responses": {"Failure": {"description": "What is wrong, and what to do.", **content(ErrorBody)}},
            "securitySchemes": _KEY_SCHEMES,
        },
    }
