"""Save rows in each format that users have."""

import csv
import json

from openpyxl import Workbook

FORMATS = ["csv", "tsv", "xlsx", "json", "jsonl"]


def save(path, header, *rows):
    records = [dict(zip(header, row, strict=True)) for row in rows]
    if path.suffix == ".xlsx":
        book = Workbook()
        for row in [header, *rows]:
            book.active.append(row)
        book.save(path)
    elif path.suffix == ".json":
        path.write_text(json.dumps(records), encoding="utf-8")
    elif path.suffix == ".jsonl":
        path.write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            delimiter = "\t" if path.suffix == ".tsv" else ","
            csv.writer(file, delimiter=delimiter).writerows([header, *rows])
    return path


def typed(path, content):
    path.write_text(content, encoding="utf-8")
    return path
