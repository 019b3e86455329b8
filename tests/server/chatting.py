"""A chat window: it keeps the history, and resends it through the openai SDK."""

import json
import re

import openai

from tests.server.serving import KEY, NO_TLS


def client(url, key=KEY, **options):
    http = openai.DefaultHttpxClient(trust_env=False, verify=NO_TLS)
    return openai.OpenAI(base_url=f"{url}/v1", api_key=key, http_client=http, **{"max_retries": 0} | options)


def user(content):
    return {"role": "user", "content": content}


def raw_request(body):
    head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {KEY}\r\n"
    content = json.dumps(body)
    return f"{head}Content-Length: {len(content)}\r\n\r\n{content}".encode()


def code_in(reply):
    return re.findall(r"/approve (\w{6})", reply)[-1]


class Window:
    def __init__(self, served, thread=None, **options):
        self.served, self.options, self.messages = served, options, []
        self.sent = {"X-Rootway-Thread": thread} if thread else {}

    def say(self, text):
        self.messages.append(user(text))
        return self.send()

    def regenerate(self):
        self.messages.pop()
        return self.send()

    def edit(self, text):
        del self.messages[-2:]
        return self.say(text)

    def send(self):
        body = {"model": "auto", "messages": self.messages} | self.options
        response = self.served.http.post("/v1/chat/completions", json=body, headers=self.sent)
        assert response.status_code == 200, response.text
        self.headers, message = response.headers, response.json()["choices"][0]["message"]
        self.messages.append(message)
        return message["content"]

    def __getattr__(self, name):
        """`mission`, `disposition`, `decision` and `thread`, of the last reply."""
        return self.headers.get(f"x-rootway-{name}")
