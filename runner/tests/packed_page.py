"""Unpacks the data of a page, for tests that look at it without a browser."""

import base64
import gzip
import json
import re

DATA = re.compile(r'(?<=id="data">)[^<]*')


def _unpacked(found):
    return gzip.decompress(base64.b64decode(found[0])).decode()


def in_plain_text(text):
    """A page with its data unpacked. Any other text stays as it is."""
    return DATA.sub(_unpacked, text)


def cells_of(page):
    table = json.loads(_unpacked(DATA.search(page)))["tables"]["cells"]
    return [
        {key: column["values"][column["places"][at]] for key, column in table["columns"].items()}
        for at in range(table["length"])
    ]
