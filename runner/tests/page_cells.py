"""What the page should show, worked out from the bare results file."""

import json

import publish

STORED = json.loads(publish.RESULTS.read_text())
MODELS_OF_REAL_PERFS = {reader.get("model_column") for reader in STORED["readers"]}
CELLS = {
    " ".join(cell[key] for key in ("reader", "case", "delivery", "command")): cell
    | {"group": "scenarios" if cell.get("unit") == "line" else cell["command"]}
    for cell in STORED["cells"]
    if cell["reader"] not in MODELS_OF_REAL_PERFS
}


def cells_where(rule=None, **wanted):
    return {
        name
        for name, cell in CELLS.items()
        if all(cell[key] == value for key, value in wanted.items() if value)
        and (not rule or rule in cell.get("broken", ()) or (rule == "any" and "broken" in cell))
    }
