"""Attachments, and the CDN that serves them."""

import json

from aiohttp import web

from tests.stages.discord.world import Refusal, demand

_LARGEST = 10 << 20


class Files:
    def __init__(self, world):
        self._world = world
        self.host = ""
        self.contents = {}  # by attachment id
        self.requests = []  # the headers of each

    def store(self, name, content, description=None):
        id = self._world.snowflake()
        self.contents[id] = content
        url = f"http://{self.host}/attachments/{id}?hm=signed"
        attachment = {"id": id, "filename": name, "size": len(content), "url": url, "proxy_url": url}
        return attachment | ({"description": description} if description else {})

    def attach(self, files):
        return [self.store(name, content) for name, content in (files or {}).items()]

    def with_uploads(self, message, uploads):
        """Puts each upload in the place that the message keeps for it. Its other attachments are old ones, by id."""
        listed = message.get("attachments") or []
        demand(uploads.keys() <= {f"files[{each['id']}]" for each in listed}, "an upload that is not listed")
        if any(len(content) > _LARGEST for content in uploads.values()):
            raise Refusal(413, 40005, "Request entity too large")
        attachments = []
        for each in listed:
            if (content := uploads.get(f"files[{each['id']}]")) is not None:
                demand(1 <= len(each["filename"]) <= 1024, "filename")
                each = self.store(each["filename"], content, each.get("description"))
            demand(str(each["id"]) in self.contents, "an attachment that was never uploaded")
            attachments.append(each)
        return message | {"attachments": attachments} if attachments else message

    async def serve(self, request):
        self.requests.append(request.headers)
        content = self.contents.get(request.match_info["id"])
        if content is None or request.query.get("hm") != "signed":
            return web.Response(status=404, text="This content is no longer available.")
        return web.Response(body=content)


async def body_of(request):
    """Its JSON, and the content of each upload by the name of its field."""
    if request.content_type != "multipart/form-data":
        return (await request.json() if request.body_exists else None), {}
    form = dict(await request.post())
    body, uploads = json.loads(form.pop("payload_json")), {}
    for name, upload in form.items():
        with upload.file as file:
            uploads[name] = file.read()
    return body, uploads
