"""The commands that the page shows do what it says, in a clean shell and an empty directory."""

import pytest

import publish
from perfcompat.readers.registry import same_program
from perfcompat.results.stored import load_results
from shown_commands import assert_it_ends_as_the_cell_says, in_clean_shell
from support import PERFCOMPAT, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

RESULTS = load_results(publish.RESULTS)
# Between them these have each way of making a file, and each way of ending.
SHOWN = (
    # Its outcome depends on errno, and so on whether perf has looked for a config file.
    "perf-6.12 real-7.3-z file report",
    "perf-7.3 unknown-simpleperf file inject",
    "perf-5.10 real-6.1-threads dir script",
    "perf-7.2 big-fields-header pipe header",
    "perf-6.1 counters-multiplexed file counters",
    "samply unknown-user stored read",
)


def shown_commands(browser, page, square, selector):
    reader = RESULTS.by_name[square.split()[0]]
    if not same_program(reader):
        pytest.skip(f"that build of {reader.name} has not been fetched")
    browser.visit(page, f"view=glossary&cell={square}")
    return browser.find(f"{selector} .commands pre").get_attribute("textContent")


@pytest.mark.parametrize("name", SHOWN)
def test_a_cells_commands_end_as_it_says(browser, page, tmp_path, name):
    square, _, command = name.rpartition(" ")
    commands = shown_commands(browser, page, square, f'#detail [data-command="{command}"]')
    cell = RESULTS.cells_of(name.split()[0])[name.partition(" ")[2]]
    fetch, rest = commands.split("\n", 1)
    assert fetch.startswith("perfcompat readers fetch")
    # Without a name it would fetch any of the five that is missing, which no test should.
    if fetch != "perfcompat readers fetch":
        rest = commands
    assert_it_ends_as_the_cell_says(rest, tmp_path, RESULTS.file_of(cell), cell)


def test_the_fix_gives_a_copy_that_the_reader_reads(browser, page, tmp_path):
    fix = shown_commands(browser, page, "perf-6.12 real-7.3-z file", "#detail-body > dl")
    done = in_clean_shell(
        f"{fix} >&2 && perfcompat run perf-6.12 script -f -G -F tid -i converted.data", tmp_path
    )
    wanted = RESULTS.cells_of("perf-6.12")["real-7.3-z file script"].expected
    assert (done.returncode, len(done.out.splitlines())) == (0, wanted)


def test_a_page_asks_for_a_users_own_reader(browser, tmp_path, fake, few_cases):
    reader = fake('echo "$LC_ALL $FLAVOUR" >&2; exit 7', name="it's")
    reader.write_text(
        'env = { FLAVOUR = "mint" }\n'
        + reader.read_text().replace('name = "it\'s"', 'name = "own"')
    )
    run(
        PERFCOMPAT,
        "matrix",
        "--reader",
        reader.name,
        "--cases",
        few_cases,
        "--out",
        "ran",
        status=0,
    )
    run(PERFCOMPAT, "render", "ran", "--out", "saved", status=0)
    commands = []
    for out in ("ran", "saved"):
        browser.open(tmp_path / out / "matrix.html", "cell=own plain file")
        commands.append(browser.text(".cell .commands pre"))
    assert commands[0] == commands[1]
    asking = in_clean_shell(commands[0], tmp_path)
    assert "READER: set it to the path of own or of its TOML file" in asking.err
    done = in_clean_shell(f'READER="{reader}"\n{commands[0]}', tmp_path)
    assert (done.returncode, done.err) == (7, "C mint\n")
