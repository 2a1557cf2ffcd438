//! A user's function, called for each row of a batch.

use arrow::array::ArrayRef;
use parking_lot::Mutex;
use pigiron_functions::Kernel;
use pigiron_types::{FunctionRef, Type};
use pigiron_values::{Column, Result, Value, pig_type};

use crate::conform::conform;
use crate::instance::{Instance, Site, failure};
use crate::message::Message;

pub struct Function {
    instance: Mutex<Instance>,
    spread: Vec<usize>,
    result: Type,
}

impl Function {
    /// The arguments at the positions in `spread` are tuples whose members are the real ones.
    pub fn new(function: &FunctionRef, spread: &[usize], result: &Type, site: &Site) -> Function {
        let instance = Mutex::new(Instance::new(function, Message::default().with("role", "call"), site));
        Function { instance, spread: spread.to_vec(), result: result.clone() }
    }
}

impl Kernel for Function {
    fn call(&self, args: &[Column], rows: usize) -> Result<ArrayRef> {
        let columns = args.iter().map(|arg| arg.clone().into_array(rows)).collect::<Result<Vec<_>>>()?;
        let typed: Value = columns.iter().map(|column| pig_type(column.data_type()) != Type::Any).collect();
        let instance = &mut *self.instance.lock();
        let (request, mut results, mut done) = (Message::request("call").with("typed", typed), Vec::new(), 0);
        // A worker may answer for the first rows only.
        while done < rows || results.is_empty() {
            let rest = columns.iter().map(|column| column.slice(done, rows - done)).collect();
            let reply = send_rows(instance, request.clone(), rest, &self.spread, rows - done)?;
            let answered = reply.count("rows").unwrap_or(rows - done);
            let conformed = conform(reply.column(0, answered)?, &self.result, &instance.site.settings);
            results.push(conformed.map_err(|why| failure(&instance.name, why))?);
            done += answered;
        }
        Ok(arrow::compute::concat(&results.iter().map(AsRef::as_ref).collect::<Vec<_>>())?)
    }
}

pub(crate) fn send_rows(
    instance: &mut Instance,
    request: Message,
    columns: Vec<ArrayRef>,
    spread: &[usize],
    rows: usize,
) -> Result<Message> {
    let input = |row: usize| {
        let members = columns.iter().enumerate().flat_map(|(at, column)| match Value::at(column, row) {
            Value::Tuple(members) if spread.contains(&at) => members,
            value => vec![value],
        });
        (row < rows).then(|| Value::Tuple(members.collect()).to_string())
    };
    let request = request.with("rows", rows).with("spread", spread.iter().copied().collect::<Value>());
    instance.ask(request.with_columns(columns.clone()), &input)
}
