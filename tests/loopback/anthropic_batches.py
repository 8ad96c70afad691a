"""Anthropic's message batches. A batch has ended as soon as it is created."""

import json
from collections.abc import Callable

from aiohttp import web

from tests.loopback import anthropic
from tests.loopback.exchange import Answer, Dialect, Json, Reply, Request

PATH = "/anthropic/v1/messages/batches"


class MessageBatches:
    """Holds the results of the batches that were `created`, in order."""

    def __init__(self, receive: Callable[[Dialect, Json, web.Request], tuple[Request, Reply]]):
        self.created: list[list[Json]] = []
        self._receive = receive

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post(PATH, self._create),
            web.get(PATH + "/{id}", self._retrieve),
            web.get(PATH + "/{id}/results", self._results),
        ]

    async def _create(self, http: web.Request) -> web.Response:
        self.created.append([self._result(line, http) for line in (await http.json())["requests"]])
        return self._batch(len(self.created) - 1, http)

    async def _retrieve(self, http: web.Request) -> web.Response:
        return self._batch(int(http.match_info["id"]), http)

    async def _results(self, http: web.Request) -> web.Response:
        return web.Response(
            text="\n".join(map(json.dumps, self.created[int(http.match_info["id"])]))
        )

    def _batch(self, number: int, http: web.Request) -> web.Response:
        counts = dict.fromkeys(["processing", "succeeded", "errored", "canceled", "expired"], 0)
        for line in self.created[number]:
            counts[line["result"]["type"]] += 1
        return web.json_response(
            {
                "id": str(number),
                "type": "message_batch",
                "processing_status": "ended",
                "request_counts": counts,
                "created_at": "2027-01-01T00:00:00Z",
                "expires_at": "2027-01-02T00:00:00Z",
                "results_url": f"{http.url.origin()}{PATH}/{number}/results",
            }
        )

    def _result(self, line: Json, http: web.Request) -> Json:
        request, reply = self._receive(anthropic, line["params"], http)
        if error := anthropic.error(request, reply.fault):
            result = {"type": "errored", "error": error[1]}
        else:
            message = anthropic.whole(request, Answer.to(request, reply))
            result = {"type": "succeeded", "message": message}
        return {"custom_id": line["custom_id"], "result": result}
