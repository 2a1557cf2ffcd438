"""A team's collection of Pig scripts: most will run, some lack something, a few are broken."""

import random
from pathlib import Path

MACROS = """\
DEFINE top_by(rows, field, n) RETURNS top {
    sorted = ORDER $rows BY $field DESC;
    $top = LIMIT sorted $n;
};
"""
TEAMS = ("ads", "billing", "growth", "mail", "risk", "search", "shop", "video")
LOADERS = (
    "PigStorage('\\t')",
    "PigStorage(',')",
    "org.apache.pig.piggybank.storage.CSVExcelStorage()",
)
STORERS = ("PigStorage('|')", "JsonStorage()", "OrcStorage()", "AvroStorage()")
EXTRA_TYPES = (
    "int",
    "long",
    "double",
    "chararray",
    "map[chararray]",
    "bag{(id:long, score:double)}",
)
CORE = "user, url, ts, amount"
MISSPELT_FIELD = "amuont"

# Each makes {out} from {rows}, and keeps the fields of CORE.
STEPS = (
    "{out} = FILTER {rows} BY amount > {n} AND url MATCHES '.*/item/{n}.*' AND user IS NOT NULL;",
    "{out} = FOREACH {rows} GENERATE LOWER(TRIM(user)) AS user,\n"
    "    REGEX_EXTRACT(url, '^([^?]*)', 1) AS url, ts,\n"
    "    (amount IS NULL ? 0.0 : amount * 1.{n}) AS amount;",
    "{out} = FOREACH {rows} GENERATE user, url,\n"
    "    ToUnixTime(AddDuration(ToDate(ts), 'PT{n}M')) AS ts,\n"
    "    (CASE WHEN amount > {n} THEN 2.0 WHEN amount > 0 THEN 1.0 ELSE 0.0 END) AS amount;",
    "{out}_groups = GROUP {rows} BY (user, url) PARALLEL {n};\n"
    "{out} = FOREACH {out}_groups GENERATE FLATTEN(group) AS (user, url),\n"
    "    MAX({rows}.ts) AS ts, SUM({rows}.amount) AS amount;",
    "{out}_groups = GROUP {rows} BY user;\n"
    "{out} = FOREACH {out}_groups {{\n"
    "    latest = ORDER {rows} BY ts DESC;\n"
    "    kept = LIMIT latest {n};\n"
    "    GENERATE FLATTEN(kept.({core})) AS ({core});\n"
    "}};",
    "{out}_users = LOAD '$root/users/{n}' AS (name:chararray, rate:double);\n"
    "{out}_joined = JOIN {rows} BY user LEFT, {out}_users BY name USING 'replicated';\n"
    "{out} = FOREACH {out}_joined GENERATE user AS user, url AS url, ts AS ts,\n"
    "    amount * rate AS amount;",
    "SPLIT {rows} INTO {out}_large IF amount >= {n}, {out}_small OTHERWISE;\n"
    "{out}_sample = SAMPLE {out}_small 0.{n};\n"
    "{out} = UNION {out}_large, {out}_sample;",
    "{out}_core = FOREACH {rows} GENERATE {core};\n{out} = DISTINCT {out}_core;",
    "{out} = FOREACH {rows} GENERATE user, FLATTEN(TOKENIZE(url, '/')) AS url, ts, amount;",
    "{out} = top_by({rows}, amount, {n});",
)
# The same, with the share of the scripts that have each: what an audit is to find.
FLAWS = {
    "{out} = FILTER {rows} BY ts > $since;": 0.15,
    "{out} = LIMIT {rows} {n};": 0.1,
    "{out} = FILTER {rows} BY user != null;": 0.05,
    "{out} = FILTER {rows} BY " + MISSPELT_FIELD + " > {n};": 0.02,
    # Last, as an audit cannot check all that follows an unknown function.
    "REGISTER lib/udfs.jar;\n{out} = FILTER {rows} BY com.example.pig.IsRobot(user);": 0.15,
}


def generate(folder: Path, count: int, seed: int) -> list[Path]:
    rng = random.Random(seed)
    paths = [folder / rng.choice(TEAMS) / f"job_{number}.pig" for number in range(count)]
    macros = folder / "macros.inc"
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(_script(rng, f"{path.parent.name}/{path.stem}", macros))
    macros.write_text(MACROS)
    return paths


def _script(rng: random.Random, name: str, macros: Path) -> str:
    extra = (f",\n    extra_{at}:{rng.choice(EXTRA_TYPES)}" for at in range(rng.randrange(20)))
    statements = [
        f"-- The daily job {name}.\n%default root '/warehouse'\n%default day '2024-03-01'",
        f"SET job.name '{name}';\nSET default_parallel {rng.randint(1, 200)};",
        f"IMPORT '{macros}';",
        f"step_0 = LOAD '$root/{name}/$day/*' USING {rng.choice(LOADERS)} AS (\n"
        f"    user:chararray, url:chararray, ts:long, amount:double{''.join(extra)});",
    ]
    # Many scripts are short and a few are long.
    steps = rng.choices(STEPS, k=2 + round(rng.lognormvariate(2, 0.7)))
    steps += [flaw for flaw, share in FLAWS.items() if rng.random() < share]
    for at, step in enumerate(steps, 1):
        out = f"step_{at}"
        statements.append(
            step.format(out=out, rows=f"step_{at - 1}", n=rng.randint(1, 99), core=CORE)
        )
        if at == len(steps) or rng.random() < 0.1:
            target = f"$root/reports/{name}/{out}/$day"
            statements.append(f"STORE {out} INTO '{target}' USING {rng.choice(STORERS)};")
    return "\n\n".join(statements) + "\n"
