//! LOAD through a user's LoadFunc, split by split.

use arrow::array::{ArrayRef, UInt32Array};
use pigiron_storage::{Chunk, Input};
use pigiron_types::{Content, FunctionRef, Shape, Type};
use pigiron_values::{Converted, Result, Settings, Value, ValueError, cast, member};

use crate::instance::{Instance, Site, ask, file_failure, recipe};
use crate::launch::Runtime;
use crate::message::Message;
use crate::{fields, stand_in};

/// The pieces into which a loader's InputFormat cuts its input.
#[derive(Debug)]
pub struct Splits {
    pub sizes: Vec<u64>,
    splits: Vec<Value>,
    loader: FunctionRef,
    opening: Message,
    /// The fields that cross, ascending; `None` where rows have no schema and cross whole.
    fields: Option<Vec<usize>>,
}

impl Splits {
    /// `fields` are the only ones that will be asked for.
    pub fn plan(
        loader: &FunctionRef,
        input: Input,
        rows: &Shape,
        mut fields: Vec<usize>,
        site: &Site,
    ) -> Result<Splits> {
        if recipe(loader).is("has_stand_in") {
            let fetched = input.files().and_then(|_| stand_in::fetch(input, &site.hosts.copies));
            fetched.map_err(file_failure)?;
        }
        fields.sort_unstable();
        fields.dedup();
        let wanted = Message::default()
            .with("schema", fields::of_shape(rows))
            .with("fields", fields.iter().copied().collect::<Value>());
        let request = wanted.clone().with("do", "splits").with("recipe", recipe(loader));
        let worker = site.hosts.worker(Runtime::Java, 0, &site.settings.properties)?;
        let reply = ask(&worker, site.hosts.introduced(request, &site.settings), &loader.name, &|_| None)?;
        let count = reply.columns.first().map_or(0, |sizes| sizes.len());
        let (sizes, splits) = (reply.column(0, count)?, reply.column(1, count)?);
        let size =
            |split| if let Value::Long(size) = Value::at(sizes, split) { size.max(0) as u64 } else { 0 };
        let opening = wanted.with("role", "read").with("is_projected", reply.is("is_projected"));
        Ok(Splits {
            sizes: (0..count).map(size).collect(),
            splits: (0..count).map(|split| Value::at(splits, split)).collect(),
            loader: loader.clone(),
            opening: opening.with("context", reply.get("context").clone()),
            fields: rows.fields().map(|_| fields),
        })
    }

    pub fn open(&self, split: usize, site: &Site) -> SplitReader {
        let opening = self.opening.clone().with("split", self.splits[split].clone()).with("task", split);
        SplitReader {
            instance: Some(Instance::new(&self.loader, opening, site)),
            fields: self.fields.clone(),
        }
    }
}

pub struct SplitReader {
    instance: Option<Instance>,
    fields: Option<Vec<usize>>,
}

impl SplitReader {
    pub fn next_rows(&mut self) -> Result<Option<Rows>> {
        let Some(instance) = &mut self.instance else { return Ok(None) };
        let mut reply = instance.ask(Message::request("read"), &|_| None)?;
        if self.fields.is_none() {
            let ragged = Type::Tuple(Shape::Ragged(Content::Any));
            reply.columns = vec![cast(&reply.columns[0], &ragged, &instance.site.settings)?.array];
        }
        if reply.is("is_last") {
            self.instance.take().map_or(Ok(()), |mut instance| instance.close(true))?;
        }
        Ok(Some(Rows {
            count: reply.count("rows").unwrap_or(0),
            columns: reply.columns,
            fields: self.fields.clone(),
        }))
    }
}

pub struct Rows {
    count: usize,
    columns: Vec<ArrayRef>,
    fields: Option<Vec<usize>>,
}

impl Rows {
    fn field(&self, field: Option<usize>) -> Result<ArrayRef> {
        let column = match (&self.fields, field) {
            (None, Some(field)) => return member(&self.columns[0], field),
            (None, None) => self.columns.first(),
            (Some(fields), field) => {
                fields.iter().position(|known| Some(*known) == field).and_then(|at| self.columns.get(at))
            }
        };
        column.cloned().ok_or_else(|| ValueError::new("internal error: a loader was not asked for a field"))
    }
}

impl Chunk for Rows {
    fn len(&self) -> usize {
        self.count
    }

    fn column(
        &self,
        field: Option<usize>,
        ty: &Type,
        rows: Option<&[u32]>,
        settings: &Settings,
    ) -> pigiron_storage::Result<Converted> {
        let all = self.field(field)?;
        let picked = rows
            .map(|rows| arrow::compute::take(&all, &UInt32Array::from(rows.to_vec()), None))
            .transpose()?;
        Ok(cast(&picked.unwrap_or(all), ty, settings)?)
    }

    fn field_text(&self, field: usize, row: usize) -> String {
        self.field(Some(field)).map(|column| Value::at(&column, row).to_string()).unwrap_or_default()
    }
}
