"""resolve_names: the one place that each name or address means."""

from thataway.places.query import Query, Resolution
from thataway.services.context import Context
from thataway.services.google_places import canonical_ids
from thataway.tools.common.batch import Entity, Resolved, attempt_each
from thataway.tools.common.tool import Tool
from thataway.tools.resolve_names.schema import NameResult, ResolveNamesRequest, ResolveNamesResponse

DESCRIPTION = """\
Turns names or addresses of specific places into place IDs. Give each its town. Kinds of place ("cafes") and bare \
chain names fail: use search_places. Do not call it before a tool that takes names; for Maps links use \
resolve_maps_urls.
`results` lines up with `queries`; a failed one leaves `{}` there, so check `failedRequests`. Show `saveToMapsUrl` \
exactly as it is. Credit the source in any `attribution`."""


def resolve_names(request: ResolveNamesRequest, context: Context) -> ResolveNamesResponse:
    viewport = request.location_bias and request.location_bias.viewport
    bias, finder = viewport.bias if viewport else None, context.services.finder
    region_code, details = request.region_code or "", request.include_details
    queries = [Query(query.text, bias, region_code=region_code, wants_details=details) for query in request.queries]
    found = attempt_each(queries, lambda query: finder.resolve(query, branch_will_do=False))
    ids = iter(canonical_ids([one.place for one in found if isinstance(one, Resolution)], context))
    outcomes = [Resolved(next(ids), one.place, one.notices) if isinstance(one, Resolution) else one for one in found]
    results = [
        NameResult(entity=Entity.of(outcome, request.include_details), confidence="HIGH" if one.certain else "MEDIUM")
        if isinstance(outcome, Resolved) and isinstance(one, Resolution)
        else NameResult()
        for one, outcome in zip(found, outcomes, strict=True)
    ]
    return ResolveNamesResponse.of(outcomes, context, results=results)


TOOL = Tool(
    name="resolve_names",
    title="Resolve names",
    description=DESCRIPTION,
    request=ResolveNamesRequest,
    response=ResolveNamesResponse,
    run=resolve_names,
    rest_method="resolveNames",
)
