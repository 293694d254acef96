"""What a browser and Dash's renderer say to a Dash app. Callbacks and tokens are read from the app itself."""

import gzip
import http.client
import json
import re
from urllib.parse import urlencode, urlsplit


class Lost(Exception):
    """The server knows nothing of the job."""


class Renderer:
    def __init__(self, url):
        address = urlsplit(url)
        self.base = address.path.rstrip("/")
        self.connection = http.client.HTTPConnection(address.hostname, address.port, timeout=120)
        self.headers = {"Content-Type": "application/json", "Accept-Encoding": "gzip"}
        self.job = None  # the body and the handles of the background callback under way

    def fetch(self, path, body=None, headers=None, method=None, unzip=True):
        """The status and body of one request. A path that begins with a slash has its prefix already."""
        path = path if path.startswith("/") else f"{self.base}/{path}"
        self.connection.request(
            method or ("POST" if body else "GET"), path, body, self.headers | (headers or {})
        )
        self.response = self.connection.getresponse()
        content = self.response.read()
        if cookie := self.response.getheader("Set-Cookie"):
            self.headers["Cookie"] = cookie.partition(";")[0]
        zipped = unzip and self.response.getheader("Content-Encoding")
        return self.response.status, gzip.decompress(content) if zipped else content

    def read(self, path, body=None, **options):
        status, content = self.fetch(path, body, **options)
        assert status in (200, 204), (status, path, content[:300])
        return content

    def open(self, query=""):
        self.index = self.read(f"?{query}").decode()
        config = json.loads(re.search(r'id="_dash-config"[^>]*>(.*?)</script>', self.index, re.DOTALL)[1])
        self.token = {"endId": config["end_id"]}
        self.callbacks = json.loads(self.read("_dash-dependencies"))
        return self

    def body(self, output, values):
        """A call of the server's callback that has this output. The first value is the one that changed."""
        callback = next(c for c in self.callbacks if output in c["output"] and not c["clientside_function"])
        names = callback["output"].strip(".").split("...")
        outputs = [dict(zip(("id", "property"), name.rsplit(".", 1), strict=True)) for name in names]
        given = {
            kind: [each | {"value": values.get("{id}.{property}".format(**each))} for each in callback[kind]]
            for kind in ("inputs", "state")
        }
        outputs = outputs if callback["output"].startswith("..") else outputs[0]
        return json.dumps(
            {"output": callback["output"], "outputs": outputs, "changedPropIds": [*values][:1], **given}
        )

    def post(self, body, **arguments):
        return self.read(f"_dash-update-component?{urlencode(arguments | self.token)}", body.encode())

    def begin(self, output, values):
        body, replaced = self.body(output, values), {"oldJob": self.job[1]["job"]} if self.job else {}
        answer = json.loads(self.post(body, **replaced))
        self.job = body, {name: answer[name] for name in ("cacheKey", "job")}

    def poll(self):
        """The properties that the background callback has set since the last poll."""
        answer = json.loads(self.post(self.job[0], **self.job[1]) or "null")
        if answer is None or answer.get("response") == {}:
            raise Lost
        if "response" not in answer:
            return answer.get("progress", {})
        self.job = None
        return {
            f"{name}.{key}": value
            for name, props in answer["response"].items()
            for key, value in props.items()
        }

    def cancel(self, trigger):
        self.post(self.body(f"{trigger.partition('.')[0]}.id", {trigger: 1}), cancelJob=self.job[1]["job"])
        self.job = None
