//! Users' functions of a group's bag, without the bag.
//!
//! A result comes wrapped in a tuple, so that a function's own null can be told from a group that it never saw.

use std::sync::Arc;

use arrow::array::{ArrayRef, Int32Array};
use arrow::datatypes::DataType;
use pigiron_functions::Accumulator;
use pigiron_types::{FunctionRef, Type};
use pigiron_values::{Result, Value, arrow_type, tuple_array};

use crate::conform::conform;
use crate::instance::{Instance, Site, failure};
use crate::message::Message;

/// About what a partial result takes in the JVM.
const PARTIAL_BYTES: usize = 160;

/// An Algebraic function, in its three stages.
pub struct Folding {
    instance: Instance,
    wrapped: Type,
    partials: usize,
}

/// An Accumulator, which takes one group after another.
pub struct Accumulating {
    instance: Instance,
    wrapped: Type,
}

impl Folding {
    pub fn new(function: &FunctionRef, wrapped: &Type, site: &Site) -> Folding {
        let instance = Instance::new(function, Message::default().with("role", "fold"), site);
        Folding { instance, wrapped: wrapped.clone(), partials: 0 }
    }

    fn add(&mut self, action: &str, tuples: &ArrayRef, groups: &[u32], group_count: usize) -> Result<()> {
        let reply =
            send(&mut self.instance, Message::request(action).with("groups", group_count), groups, tuples)?;
        self.partials = reply.count("held").unwrap_or(0);
        Ok(())
    }

    fn take(&mut self, action: &str, group_count: usize) -> Result<ArrayRef> {
        self.partials = 0;
        if group_count == 0 {
            return Ok(arrow::array::new_empty_array(&arrow_type(&Type::Any)));
        }
        let reply = self.instance.ask(Message::request(action).with("groups", group_count), &|_| None)?;
        reply.column(0, group_count).cloned()
    }
}

impl Accumulator for Folding {
    /// `values` are the bag's whole tuples.
    fn update(&mut self, values: &ArrayRef, groups: &[u32], group_count: usize) -> Result<()> {
        self.add("update", values, groups, group_count)
    }

    fn merge(&mut self, states: &[ArrayRef], groups: &[u32], group_count: usize) -> Result<()> {
        states.iter().try_for_each(|partials| self.add("merge", partials, groups, group_count))
    }

    fn state_types(&self) -> Vec<DataType> {
        vec![arrow_type(&Type::Any)]
    }

    fn take_states(&mut self, group_count: usize) -> Result<Vec<ArrayRef>> {
        Ok(vec![self.take("take", group_count)?])
    }

    fn finish(&mut self, group_count: usize) -> Result<ArrayRef> {
        let results = self.take("finish", group_count)?;
        wrap(&results, &self.wrapped, &self.instance)
    }

    fn bytes(&self) -> usize {
        PARTIAL_BYTES * self.partials
    }
}

impl Accumulating {
    pub fn new(function: &FunctionRef, wrapped: &Type, site: &Site) -> Accumulating {
        let instance = Instance::new(function, Message::default().with("role", "accumulate"), site);
        Accumulating { instance, wrapped: wrapped.clone() }
    }

    /// Gives a result for each of `ends`, the rows before which a group ends. Later rows begin one that goes on.
    pub fn push(&mut self, tuples: &ArrayRef, ends: &[u32]) -> Result<ArrayRef> {
        let reply = send(
            &mut self.instance,
            Message::request("accumulate").with("groups", ends.len()),
            ends,
            tuples,
        )?;
        wrap(reply.column(0, ends.len())?, &self.wrapped, &self.instance)
    }
}

fn send(instance: &mut Instance, request: Message, numbers: &[u32], tuples: &ArrayRef) -> Result<Message> {
    let numbers = Arc::new(Int32Array::from_iter_values(numbers.iter().map(|number| *number as i32)));
    let request = request.with("rows", tuples.len()).with_columns(vec![numbers, tuples.clone()]);
    instance
        .ask(request, &|row| (row < tuples.len()).then(|| format!("a bag with {}", Value::at(tuples, row))))
}

fn wrap(results: &ArrayRef, wrapped: &Type, instance: &Instance) -> Result<ArrayRef> {
    let ty = if let Type::Tuple(shape) = wrapped { shape.columns()[0].ty.clone() } else { Type::Any };
    let results =
        conform(results, &ty, &instance.site.settings).map_err(|why| failure(&instance.name, why))?;
    Ok(tuple_array(vec![results], None))
}
