"""Recover the prompt from a table that saved it with each job filled in."""

import re
from collections import Counter


def templates(prompts: list[str], jobs: list[str]) -> list[str]:
    """Put {job} back into prompts that were saved filled in, or each job would be its own arm."""
    template = {}
    for prompt, job in dict.fromkeys(zip(prompts, jobs, strict=True)):
        if prompt and "{job}" not in prompt:
            template[prompt, job] = _ways_to_blank(prompt, job)
    # A title can also be a word of the prompt itself; the way that other jobs share is right.
    votes = Counter(way for ways in template.values() for way in ways)
    best = {pair: max(ways, key=votes.__getitem__) for pair, ways in template.items()}
    return [best.get((prompt, job), prompt) for prompt, job in zip(prompts, jobs, strict=True)]


def _ways_to_blank(prompt: str, job: str) -> list[str]:
    """Return `prompt` with every mention of `job` as {job}, then with just one of its first few."""
    title = r"[\s_-]+".join(map(re.escape, re.findall(r"[^\s_-]+", job) or [job]))
    mention = re.compile(rf"(?i)(?<![a-z]){title}(?![a-z])")
    spans = [match.span() for match in mention.finditer(prompt)][:5]
    ways = [mention.sub("{job}", prompt), *(f"{prompt[:a]}{{job}}{prompt[b:]}" for a, b in spans)]
    return list(dict.fromkeys(re.sub(r"\b([Aa])n \{job}", r"\1 {job}", way) for way in ways))
