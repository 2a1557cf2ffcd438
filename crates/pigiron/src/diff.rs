//! `pigiron diff`: whether two outputs hold the same rows.

use pigiron_engine::{Comparison, Likeness, Side, Surroundings};
use pigiron_plan::{Load, Op, Origin, Plan, Relation};
use pigiron_storage::{Base, Codec, Input, InputFile};
use pigiron_syntax::{parse_function, parse_schema};
use pigiron_types::FunctionRef;

use crate::words::{counted, shortened};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How a file of each format starts.
const MARKS: [(&[u8], &str); 6] = [
    (b"PAR1\x15", "ParquetLoader"),
    (b"Obj\x01", "AvroStorage"),
    (b"SEQ\x06", "SequenceFileLoader"),
    (b"\x01\x02\x03", "BinStorage"),
    (b"{\"", "com.twitter.elephantbird.pig.load.JsonLoader('-nestedLoad')"),
    (b"ORC", "OrcStorage"),
];

pub struct Diff {
    pub locations: [String; 2],
    /// For a side whose format is not to be told from its files.
    pub loaders: [Option<String>; 2],
    pub delimiter: u8,
    pub tolerance: f64,
    pub examples: usize,
}

impl Diff {
    pub fn compare(&self, folder: &str, surroundings: &Surroundings) -> Result<Comparison> {
        let (base, mut plan) = (Base { folder, properties: &surroundings.properties }, Plan::default());
        let mut is_text = false;
        let mut side = |at: usize| -> Result<Side> {
            let input = base.input(&self.locations[at]);
            let named =
                self.loaders[at].clone().map_or_else(|| loader_for(input), |named| Ok(Some(named)))?;
            let loader = named.as_deref().map_or(Ok(FunctionRef::new("TextLoader")), parse_function)?;
            let shape = pigiron_storage::loader(&loader, base.properties)?.shape(input, &parse_schema)?;
            is_text |= shape.fields().is_none()
                && !loader.name.ends_with("BinStorage")
                && !loader.name.contains("Json");
            let op = Op::Load(Load::whole(input.location.to_owned(), folder.into(), loader, shape.clone()));
            let origin = Origin { alias: ["first", "second"][at].into(), ..Origin::default() };
            let relation = plan.add(Relation { op, shape, origin, parallel: None });
            Ok(Side { relation, delimiter: named.is_none().then_some(self.delimiter) })
        };
        let sides = [side(0)?, side(1)?];
        let likeness = Likeness { tolerance: self.tolerance, null_is_empty: is_text };
        Ok(pigiron_engine::compare(&plan, sides, likeness, self.examples, surroundings)?)
    }

    pub fn describe(&self, Comparison { rows, unpaired }: &Comparison) -> String {
        let [first, second] =
            self.locations.each_ref().map(|location| pigiron_types::without_secrets(location));
        if unpaired.iter().all(|side| side.count == 0) {
            return format!("the same {} in both\n", counted(rows[0], "row"));
        }
        let mut lines = Vec::new();
        for ((side, location), sign) in
            unpaired.iter().zip([&first, &second]).zip(['<', '>']).filter(|it| it.0.0.count > 0)
        {
            lines.push(format!(
                "{} only in {location}{}",
                counted(side.count, "row"),
                if side.examples.is_empty() { "" } else { ", such as" }
            ));
            lines.extend(
                side.examples
                    .iter()
                    .map(|row| format!("{sign} {}", shortened(row, 400).replace("\\t", "\t"))),
            );
        }
        let [in_first, in_second] = rows.map(|rows| counted(rows, "row"));
        lines.push(format!(
            "{first} has {in_first}, {second} has {in_second}, and {} in both",
            counted(rows[0] - unpaired[0].count, "row")
        ));
        lines.join("\n") + "\n"
    }
}

/// By the first file that holds anything. `None` is delimited text.
fn loader_for(input: Input) -> Result<Option<String>> {
    let Some(file) = input.files()?.into_iter().find(|file| file.size > 0) else { return Ok(None) };
    let start = start_of(&file)?;
    // Text can start with the letters of ORC, but not hold the bytes that follow them.
    let is_text = !start.iter().any(|byte| *byte < b'\t' && *byte != 1) && str::from_utf8(&start).is_ok();
    let fits =
        |(mark, loader): &&(&[u8], &str)| start.starts_with(mark) && !(is_text && *loader == "OrcStorage");
    Ok(match MARKS.iter().find(fits) {
        Some((_, loader)) if loader.contains("Json") && input.side_file(".pig_schema")?.is_some() => {
            Some("JsonLoader".into())
        }
        found => found.map(|(_, loader)| loader.to_string()),
    })
}

fn start_of(file: &InputFile) -> Result<Vec<u8>> {
    use std::io::Read;

    const LENGTH: u64 = 256;
    let (reader, mut start) = (file.open()?.reader(0..LENGTH), Vec::new());
    let reader = Codec::of_input(&file.path)?.into_iter().fold(reader, |reader, codec| codec.decoder(reader));
    reader.take(LENGTH).read_to_end(&mut start).map_err(|why| format!("cannot read {}: {why}", file.path))?;
    Ok(start)
}
