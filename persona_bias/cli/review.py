"""`persona-bias review`: prepare a blind check of the labels."""

from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from persona_bias.analysis.load.answers import load_answers
from persona_bias.analysis.load.review import review_sheet
from persona_bias.analysis.page.review_page import review_page
from persona_bias.core.errors import InputError
from persona_bias.core.text import plural
from persona_bias.files.tabular import write_csv


def main(args: Namespace) -> int:
    """Write the page and the sheet."""
    sheet = review_sheet(load_answers(*args.paths, texts=True, columns=args.columns), args.sample)
    with TemporaryDirectory() as folder:
        write_csv(sheet, Path(folder, "sheet"))
        files = {
            args.out / "review.csv": Path(folder, "sheet").read_bytes(),
            args.out / "review.html": review_page(sheet).encode(),
        }
    try:
        for path, content in files.items():
            if path.exists() and path.read_bytes() != content:
                raise InputError(f"{path} may hold someone's labels. Choose another --out.")
        args.out.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            path.write_bytes(content)
    except OSError as error:
        raise InputError(f"Cannot write the review to {args.out}: {error}") from error
    print(
        f"{plural(len(sheet), 'answer')} to review: up to {args.sample:,} at random from each arm, "
        f"and every doubtful one.\nLabel them in {args.out / 'review.html'} and save the sheet, or "
        f"fill in {args.out / 'review.csv'}. Then:\n"
        f"  persona-bias report {' '.join(args.paths)} --review SHEET"
    )
    return 0
