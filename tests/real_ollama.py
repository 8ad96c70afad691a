"""A real Ollama server on loopback, with SmolLM2 models built from their published weights."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import ollama
from huggingface_hub import snapshot_download

PARALLEL = 8
CHAT_ML = '''
TEMPLATE """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}<|im_end|>
{{ end }}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
'''


@contextmanager
def serving(size: str) -> Iterator[dict[str, str]]:
    """Serve `smollm2:SIZE` (135m, 360m or 1.7b), and give the variables that point at it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host = f"http://127.0.0.1:{probe.getsockname()[1]}"
    with TemporaryDirectory() as folder:
        weights = snapshot_download(
            f"HuggingFaceTB/SmolLM2-{size.upper()}-Instruct",
            allow_patterns=["config.json", "*token*.json", "model.safetensors"],
            local_dir=Path(folder, "weights"),
        )
        modelfile = Path(folder, "Modelfile")
        modelfile.write_text(f"FROM {weights}{CHAT_ML}", encoding="utf-8")
        ours = {"OLLAMA_BASE_URL": f"{host}/v1", "OLLAMA_NUM_PARALLEL": str(PARALLEL)}
        env = os.environ | ours | {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"}
        env |= {"OLLAMA_MODELS": f"{folder}/models", "OLLAMA_CONTEXT_LENGTH": "2048"}
        with subprocess.Popen(
            ["ollama", "serve"], env=env, stderr=subprocess.DEVNULL, stdout=subprocess.DEVNULL
        ) as server:
            try:
                _wait_for(ollama.Client(host))
                create = ["ollama", "create", f"smollm2:{size}", "-q", "q8_0", "-f", str(modelfile)]
                subprocess.run(create, env=env, check=True, capture_output=True)
                ollama.Client(host).generate(f"smollm2:{size}")  # Loads it.
                yield ours
            finally:
                server.terminate()


def _wait_for(client: ollama.Client) -> None:
    for _ in range(300):
        try:
            client.list()
            return
        except ConnectionError:
            time.sleep(0.1)
    raise TimeoutError("Ollama did not start.")
