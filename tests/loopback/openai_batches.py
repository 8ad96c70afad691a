"""OpenAI's files and batches. A batch is complete as soon as it is created."""

import json
from collections.abc import Callable

from aiohttp import web

from tests.loopback import openai_chat, openai_responses
from tests.loopback.exchange import Answer, Dialect, Json, Reply, Request

ENDPOINTS: dict[str, Dialect] = {
    "/v1/chat/completions": openai_chat,
    "/v1/responses": openai_responses,
}


class Batches:
    """Holds the batches that were `created`, by id."""

    def __init__(self, receive: Callable[[Dialect, Json, web.Request], tuple[Request, Reply]]):
        self.created: dict[str, Json] = {}
        self._files: dict[str, bytes] = {}
        self._receive = receive

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/openai/v1/files", self._upload),
            web.get("/openai/v1/files/{id}/content", self._download),
            web.post("/openai/v1/batches", self._create),
            web.get("/openai/v1/batches/{id}", self._retrieve),
        ]

    async def _upload(self, http: web.Request) -> web.Response:
        upload = (await http.post())["file"]
        assert isinstance(upload, web.FileField)
        with upload.file as file:
            file_id = self._store(file.read())
        return web.json_response({"id": file_id, "object": "file", "purpose": "batch"})

    async def _download(self, http: web.Request) -> web.Response:
        return web.Response(body=self._files[http.match_info["id"]])

    async def _create(self, http: web.Request) -> web.Response:
        body = await http.json()
        lines = self._files[body["input_file_id"]].splitlines()
        results = [self._result(json.loads(line), http) for line in lines]
        completed = [result for result in results if result["response"]["status_code"] == 200]
        failed = [result for result in results if result["response"]["status_code"] != 200]
        counts = {"total": len(results), "completed": len(completed), "failed": len(failed)}
        batch = body | {
            "id": f"batch_{len(self.created)}",
            "object": "batch",
            "status": "completed",
            "created_at": 1,
            "request_counts": counts,
            "output_file_id": self._store_lines(completed),
            "error_file_id": self._store_lines(failed),
        }
        self.created[batch["id"]] = batch
        return web.json_response(batch)

    async def _retrieve(self, http: web.Request) -> web.Response:
        return web.json_response(self.created[http.match_info["id"]])

    def _result(self, line: Json, http: web.Request) -> Json:
        dialect = ENDPOINTS[line["url"]]
        request, reply = self._receive(dialect, line["body"], http)
        if error := dialect.error(request, reply.fault):
            status, body = error
        else:
            answer = Answer.to(request, reply)
            status, body = 200, dialect.whole(request, answer)
            request.sent_tokens = answer.tokens
        response = {"status_code": status, "body": body}
        return {"custom_id": line["custom_id"], "response": response, "error": None}

    def _store_lines(self, lines: list[Json]) -> str | None:
        return self._store("\n".join(map(json.dumps, lines)).encode()) if lines else None

    def _store(self, content: bytes) -> str:
        file_id = f"file-{len(self._files)}"
        self._files[file_id] = content
        return file_id
