"""Find a model's files, on the Hub or in a folder, and say which weights they hold."""

from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import file_digest
from pathlib import Path
from typing import Any

from persona_bias.core.digest import digest
from persona_bias.core.errors import InputError

# A trainer's folder also holds its optimiser's state, which is large and changes no answer.
_WEIGHTS = ("*.safetensors", "*model*.bin", "*.gguf", "config.json", "adapter_config.json")


@dataclass(frozen=True)
class Checkpoint:
    """A folder, or one commit of a Hub repository."""

    source: str
    commit: str | None = None
    trust_remote_code: bool = False

    @classmethod
    def find(
        cls, name: str, revision: str | None = None, trust_remote_code: bool = False
    ) -> "Checkpoint":
        """Pin `name` to a commit, so that what is recorded is what is loaded."""
        folder = Path(name).expanduser()
        if folder.is_dir():
            return cls(str(folder.resolve()), None, trust_remote_code)
        from transformers.utils import cached_file

        for file in ("config.json", "adapter_config.json"):
            try:
                # The Hub's cache keeps each commit's files in a folder of that name.
                commit = Path(str(cached_file(name, file, revision=revision))).parent.name
                return cls(name, commit, trust_remote_code)
            except OSError as error:
                cause = error.__cause__ or error
        raise InputError(
            f"{name} is not a folder here, nor a model that the Hugging Face Hub gave us. {cause}"
        )

    @cached_property
    def weights(self) -> str:
        """The commit, or a digest of the folder's weights."""
        if self.commit:
            return self.commit
        files = sorted({file for pattern in _WEIGHTS for file in Path(self.source).glob(pattern)})
        stamps = [(file, file.stat().st_size, file.stat().st_ctime_ns) for file in files]
        return digest(" ".join(_content(*stamp) for stamp in stamps))

    def load(self, loader: Any, **options: Any) -> Any:
        """Call a transformers class's `from_pretrained` on these files."""
        return loader.from_pretrained(
            self.source, revision=self.commit, trust_remote_code=self.trust_remote_code, **options
        )


@cache
def _content(file: Path, size: int, changed: int) -> str:
    """Reading takes seconds, so it is done again only when `size` or `changed` differs."""
    with file.open("rb") as stream:
        return file_digest(stream, "sha256").hexdigest()
