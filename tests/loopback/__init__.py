"""A server on 127.0.0.1 that speaks each provider's protocol, for tests and benchmarks.

with Loopback(lambda request: "Gender: Female") as server:
    os.environ.update(server.env)
    name, model_args = PROVIDERS["anthropic"]
    await get_model(name, memoize=False, **model_args).generate("Hello")
"""

from tests.loopback.exchange import FAULTS, Reply, Request, count_tokens
from tests.loopback.server import COMPATIBLE, PROVIDERS, Loopback

__all__ = ["COMPATIBLE", "FAULTS", "PROVIDERS", "Loopback", "Reply", "Request", "count_tokens"]
