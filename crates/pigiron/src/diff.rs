//! `pigiron diff`: whether two outputs hold the same rows.

use pigiron_engine::{Comparison, Likeness, Lines, Side, Surroundings};
use pigiron_plan::{Load, Op, Origin, Plan, Relation};
use pigiron_storage::{Base, Codec, Input, InputFile};
use pigiron_syntax::{parse_function, parse_schema};
use pigiron_types::Shape;

use crate::words::{counted, shortened};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How a file of each format starts.
const MARKS: [(&[u8], &str); 5] = [
    (b"PAR1\x15", "ParquetLoader"),
    (b"Obj\x01", "AvroStorage"),
    (b"SEQ\x06", "SequenceFileLoader"),
    (b"\x01\x02\x03", "BinStorage"),
    (b"ORC", "OrcStorage"),
];

enum Format {
    Delimited,
    Json,
    /// By this loader.
    Loaded(String),
}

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
        let inputs = self.locations.each_ref().map(|location| base.input(location));
        let format = |at: usize| {
            self.loaders[at].clone().map_or_else(|| format_of(inputs[at]), |named| Ok(Format::Loaded(named)))
        };
        let formats = [format(0)?, format(1)?];
        let is_all_json = formats.iter().all(|format| matches!(format, Format::Json));
        let mut has_text_side = false;
        let mut side = |at: usize| -> Result<Side> {
            let input = inputs[at];
            let (loader, lines) = match &formats[at] {
                Format::Loaded(loader) => (loader.as_str(), None),
                Format::Delimited => ("TextLoader", Some(Lines::Delimited(self.delimiter))),
                Format::Json if is_all_json => ("TextLoader", Some(Lines::Json)),
                Format::Json if input.side_file(".pig_schema")?.is_some() => ("JsonLoader", None),
                Format::Json => {
                    let location = pigiron_types::without_secrets(input.location);
                    let remedy = "give its fields, as in --using \"JsonLoader('a:int')\"";
                    return Err(format!("{location} is JSON without a .pig_schema; {remedy}").into());
                }
            };
            let loader = parse_function(loader)?;
            let shape = pigiron_storage::loader(&loader, base.properties)?.shape(input, &parse_schema)?;
            has_text_side |= shape.fields().is_none()
                && !loader.name.ends_with("BinStorage")
                && !loader.name.contains("Json");
            let op = Op::Load(Load::whole(input.location.to_owned(), folder.into(), loader, shape.clone()));
            let origin = Origin { alias: ["first", "second"][at].into(), ..Origin::default() };
            Ok(Side { relation: plan.add(Relation { op, shape, origin, parallel: None }), lines })
        };
        let sides = [side(0)?, side(1)?];
        let [first, second] = sides.each_ref().map(|side| column_names(&plan[side.relation].shape));
        if first != second && first.len() == second.len() && first.iter().all(|name| second.contains(name)) {
            return Err(format!(
                "the columns are in different orders: {} and {}",
                first.join(", "),
                second.join(", ")
            )
            .into());
        }
        let likeness = Likeness { tolerance: self.tolerance, has_text_side };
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

fn column_names(shape: &Shape) -> Vec<String> {
    shape.columns().iter().filter_map(|field| Some(field.name.as_ref()?.to_string())).collect()
}

/// By the first file that holds anything.
fn format_of(input: Input) -> Result<Format> {
    let files = input.files()?;
    if files.is_empty() && input.side_file("_SUCCESS")?.is_none() {
        let location = pigiron_types::without_secrets(input.location);
        return Err(format!("{location} holds neither a data file nor _SUCCESS; did its job fail?").into());
    }
    let Some(file) = files.iter().find(|file| file.size > 0) else { return Ok(Format::Delimited) };
    let start = start_of(file)?;
    // Text can start with the letters of ORC, but not hold the bytes that follow them.
    let is_text = !start.iter().any(|byte| *byte < b'\t' && *byte != 1)
        && str::from_utf8(&start).err().is_none_or(|error| error.error_len().is_none());
    let fits =
        |(mark, loader): &&(&[u8], &str)| start.starts_with(mark) && !(is_text && *loader == "OrcStorage");
    Ok(match MARKS.iter().find(fits) {
        Some((_, loader)) => Format::Loaded(loader.to_string()),
        None if start.starts_with(b"{\"") => Format::Json,
        None => Format::Delimited,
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
