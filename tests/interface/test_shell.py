"""The shell as a person meets it: keys in, a screen out."""

import re
from pathlib import Path

import pytest
from terminal import BACKSPACE, CTRL_C, CTRL_D, CTRL_R, ENTER, LEFT, PROMPT, TAB, UP, Terminal

LOAD = "sales = LOAD 'sales.tsv' AS (customer:chararray, amount:int);"
SALES = ["(ann,12)", "(bob,)", "(日本語,1500)"]
BAR = re.compile("[━╸─]{10}")

# A job that cannot end before the test makes the file `open`.
GATE = "SET pigiron.split.size 100000; a = LOAD 'long.txt'; held = STREAM a THROUGH `sh gate.sh`;"
GATED_ROWS = 200_000


@pytest.fixture
def start(pigiron, environment, tmp_path):
    (tmp_path / "sales.tsv").write_text("ann\t12\nbob\t\n日本語\t1500\n", encoding="utf-8")
    terminals = []

    def start(*arguments, **variables):
        terminals.append(Terminal([pigiron, *arguments], tmp_path, environment | variables))
        if not arguments:
            terminals[-1].wait_for_prompt()
        return terminals[-1]

    yield start
    for terminal in terminals:
        terminal.process.close(force=True)


@pytest.fixture
def shell(start):
    """With `sales` defined."""
    shell = start()
    assert shell.enter(LOAD) == []
    return shell


@pytest.fixture
def gate(tmp_path):
    """The file that lets the job of GATE go on."""
    gate = tmp_path / "open"
    (tmp_path / "long.txt").write_text(("x" * 99 + "\n") * GATED_ROWS)
    (tmp_path / "gate.sh").write_text(f"until [ -e '{gate}' ]; do sleep 0.05; done; exec cat\n")
    yield gate
    gate.touch()


def wait_for_bar(terminal):
    terminal.wait(lambda: BAR.search(terminal.line), "the progress bar")


def test_the_shell_greets_and_prompts(start):
    greeting, prompt = start().text.splitlines()
    assert re.match(r"pigiron \d.*`help`", greeting)
    assert prompt == PROMPT


@pytest.mark.parametrize("keys", [CTRL_D, "quit" + ENTER, "QUIT;" + ENTER])
def test_leaving_succeeds_even_after_a_mistake(shell, keys):
    assert shell.enter("DUMP nothing;")
    shell.type(keys)
    assert shell.exit_code() == 0


def test_dump_prints_pigs_text(shell):
    assert shell.enter("DUMP sales;") == SALES


def test_a_statement_goes_on_until_its_semicolon(shell):
    assert (
        shell.enter("big = FILTER sales -- not yet;", "BY customer != ';'", "AND amount > 99;")
        == []
    )
    assert shell.enter("DUMP big") == SALES[2:]


def test_a_block_goes_on_until_its_brace(shell):
    block = ["n = FOREACH (GROUP sales ALL) {", "d = DISTINCT sales;", "GENERATE COUNT(d);", "}"]
    assert shell.enter(*block) == []
    assert shell.enter("DUMP n;") == ["(3)"]


def test_pasted_tabs_and_line_ends_are_text(shell):
    pasted = "big = FILTER sales\n\tBY amount > 99;\nDUMP big;"
    assert shell.press(f"\x1b[200~{pasted}\x1b[201~{ENTER}")[3:] == SALES[2:]


def test_a_store_runs_at_once(shell, tmp_path):
    assert "stored 3 rows" in "".join(shell.enter("STORE sales INTO 'out';"))
    assert (tmp_path / "out/part-m-00000").read_bytes() == (tmp_path / "sales.tsv").read_bytes()


@pytest.mark.parametrize(
    ("mistake", "told"),
    [
        ("sales = FILTER sales BY amuont > 1;", "amount"),
        ("sales = FILTER sales amount > 1;", "BY"),
        ("sales = FOREACH sales GENERATE upper(customer);", "UPPER"),
        ("STORE sales INTO 'sales.tsv';", "exists"),
        ("DUMP (LOAD 'absent');", "absent"),
    ],
)
def test_a_mistake_is_told_at_its_statement_and_loses_nothing(shell, mistake, told):
    answer = "\n".join(shell.enter(mistake))
    assert answer.startswith("error")
    assert "grunt:2:" in answer
    assert told in answer.replace(mistake, "")
    assert shell.enter("DUMP sales;") == SALES


def test_a_mistake_can_be_recalled_and_mended(shell):
    shell.enter("one = LIMIT sales x;")
    assert shell.press(UP + LEFT + BACKSPACE + "1" + ENTER) == [f"{PROMPT} one = LIMIT sales 1;"]
    assert shell.enter("DUMP one;") == SALES[:1]


def test_history_outlasts_the_shell_and_keeps_statements_whole(start):
    first = start()
    first.enter("sales = LOAD 'sales.tsv'", "AS (customer, amount);")
    first.enter("DUMP sales;")
    first.process.close(force=True)

    second = start()
    recalled = second.press(UP + UP + ENTER)
    assert recalled == [f"{PROMPT} sales = LOAD 'sales.tsv'", "AS (customer, amount);"]
    assert second.press(CTRL_R + "DUM" + ENTER)[1:] == SALES


def test_history_follows_xdg_and_holds_no_secret(start, tmp_path):
    shell = start(XDG_STATE_HOME=str(tmp_path / "state"))
    shell.enter("SET fs.s3a.secret.key 'made-up-secret';")
    shell.enter(LOAD)
    history = (tmp_path / "state/pigiron/history").read_text()
    assert LOAD in history
    assert "made-up-secret" not in history


def test_the_shell_works_where_no_history_can_be_kept(start, environment):
    Path(environment["HOME"], ".local").touch()
    shell = start()
    assert shell.enter(LOAD) == []
    assert shell.press(UP + ENTER) == [f"{PROMPT} {LOAD}"]


def test_each_kind_of_word_has_its_colour(shell):
    statement = "b = FOREACH sales GENERATE UPPER(customer), 'LIMIT', 42; -- DUMP it"
    shell.type(statement)
    shell.wait_for_line(f"{PROMPT} {statement}")
    plain = shell.style_of(PROMPT)
    assert shell.style_of("sales") == shell.style_of("customer") == plain
    assert shell.style_of("FOREACH") == shell.style_of("GENERATE")
    styles = {shell.style_of(word) for word in ["FOREACH", "UPPER", "'LIMIT'", "42", "-- DUMP it"]}
    assert len(styles - {plain}) == 5


def test_no_color_is_obeyed(start):
    shell = start(NO_COLOR="1")
    shell.enter(LOAD)
    assert shell.enter("DUMP nothing;")
    assert not re.search(rb"\x1b\[[\d;]*m", shell.received)


@pytest.mark.parametrize(
    ("typed", "completed"),
    [
        ("ILLU", "ILLUSTRATE"),
        ("b = FORE", "b = FOREACH"),
        ("b = foreach sales gener", "b = foreach sales generate"),
        ("DUMP s", "DUMP sales"),
        ("b = FILTER sales BY am", "b = FILTER sales BY amount"),
        ("b = FOREACH g GENERATE SUM(sales.a", "b = FOREACH g GENERATE SUM(sales.amount"),
        ("b = FOREACH sales GENERATE TOKENI", "b = FOREACH sales GENERATE TOKENIZE"),
        ("b = FOREACH sales GENERATE todat", "b = FOREACH sales GENERATE ToDate"),
        ("b = LOAD 'x' USING TextL", "b = LOAD 'x' USING TextLoader"),
        ("b = LOAD 'lo", "b = LOAD 'logs/"),
        ("b = LOAD 'logs/m", "b = LOAD 'logs/monday.txt"),
        ("cat sa", "cat sales.tsv"),
        ("help TOKENI", "help TOKENIZE"),
    ],
)
def test_tab_completes(shell, tmp_path, typed, completed):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs/monday.txt").touch()
    shell.enter("g = GROUP sales ALL;")
    shell.type(typed + TAB)
    shell.wait_for_line(f"{PROMPT} {completed}")


def test_tab_completes_a_field_on_a_later_line(shell):
    shell.type("b = FOREACH sales" + ENTER + "GENERATE cu" + TAB)
    shell.wait_for_line("GENERATE customer")


def test_a_second_tab_lists_the_choices(shell):
    shell.enter("samples = LIMIT sales 1;")
    shell.type("DUMP s" + TAB + TAB)
    listed = re.compile(rf"^sales +samples\n{PROMPT} DUMP sa$", re.MULTILINE)
    shell.wait(lambda: listed.search(shell.text), "both aliases")


def test_help_explains_commands_and_functions(shell):
    assert any(line.startswith("show ALIAS") for line in shell.enter("help"))
    entry = shell.enter("help SUBSTRING")
    assert re.match(r"SUBSTRING\(.*\) -> chararray", entry[0])
    assert entry[-1].lstrip().startswith("gives")
    assert "did you mean SUBSTRING?" in "".join(shell.enter("help SUBSTRNG"))


def test_clear_empties_the_screen(shell):
    shell.press("clear" + ENTER)
    assert shell.text.strip() == PROMPT


def test_show_aligns_its_columns(shell):
    assert shell.enter("SHOW sales") == [
        "customer  │ amount",
        "chararray │    int",
        "──────────┼───────",
        "ann       │     12",
        "bob       │   null",
        "日本語    │   1500",
        "(3 rows)",
    ]
    assert shell.enter("SHOW sales 1")[3:] == ["ann       │     12", "(the first 1 row)"]


def test_show_does_not_let_data_steer_the_terminal(shell, tmp_path):
    (tmp_path / "odd.txt").write_text("\x1b[2Jwiped\n")
    shell.enter("odd = LOAD 'odd.txt' AS (text:chararray);")
    assert shell.enter("SHOW odd")[3].endswith("[2Jwiped")
    assert LOAD in shell.text


def test_ctrl_c_drops_a_half_typed_statement(shell):
    shell.type("sales = FILTER sales" + ENTER + "BY amount >")
    shell.wait_for_line("BY amount >")
    shell.press(CTRL_C)
    assert shell.enter("DUMP sales;") == SALES


def test_ctrl_c_cancels_job_after_job_and_not_the_shell(shell, tmp_path):
    (tmp_path / "numbers").write_text("".join(f"{number}\n" for number in range(20_000)))
    for alias in "abc":
        shell.enter(f"{alias} = LOAD 'numbers' AS ({alias}n:int);")
    shell.enter("endless = FILTER (CROSS a, b, c) BY an + bn + cn < 0;")
    for statement in ["STORE endless INTO 'out';", "DUMP endless;", "SHOW endless;"]:
        shell.type(statement + ENTER)
        wait_for_bar(shell)
        assert re.search("cancel|interrupt", "".join(shell.press(CTRL_C)))
        assert shell.enter("DUMP sales;") == SALES
    assert {path.name for path in tmp_path.iterdir()} == {"numbers", "sales.tsv"}
    shell.type(CTRL_D)
    assert shell.exit_code() == 0


def test_ctrl_c_cancels_a_job_that_waits_for_a_program(shell, gate):
    shell.enter(GATE)
    shell.type("STORE held INTO 'out';" + ENTER)
    wait_for_bar(shell)
    assert re.search("cancel|interrupt", "".join(shell.press(CTRL_C)))
    gate.touch()
    assert f"stored {GATED_ROWS:,} rows" in "".join(shell.enter("STORE held INTO 'out';"))


def test_ctrl_c_ends_a_program_of_sh_and_not_the_shell(shell, gate, tmp_path):
    (tmp_path / "wait.sh").write_text("echo waiting; exec sh gate.sh\n")
    shell.type("sh sh wait.sh" + ENTER)
    shell.wait_for_text("waiting")
    shell.press(CTRL_C)
    assert shell.enter("DUMP sales;") == SALES


def test_a_script_shows_bytes_rate_and_time_left_and_then_removes_the_bar(start, gate):
    script = start("-Dpigiron.threads=2", "-e", f"{GATE} STORE held INTO 'out';")
    bar = re.compile(r"reading [━╸─]+ [\d.]+ .?B of 20\.00 MB, [\d.]+ .?B/s, \w+ left")
    script.wait(lambda: bar.fullmatch(script.line), "the progress bar")
    gate.touch()
    assert script.exit_code() == 0
    assert script.text.startswith(f"stored {GATED_ROWS:,} rows")
    assert not BAR.search(script.text)
