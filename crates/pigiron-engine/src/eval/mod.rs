//! Evaluates the plan's expressions, a batch at a time.
//!
//! A [`Program`] is a list of expressions compiled together: equal subexpressions are computed once,
//! constants are folded, and patterns are compiled.

mod bags;
mod frame;
mod logic;
mod steps;

use std::sync::Arc;

use arrow::array::{ArrayRef, BooleanArray, UInt32Array};
use foldhash::HashMap;
use pigiron_functions::{Kernel, KernelArg};
use pigiron_plan::{Expr, ExprOp, Origin};
use pigiron_types::{Content, Literal, Shape, Type};
use pigiron_values::{Column, Matcher, Settings, Value};

pub use self::bags::Bags;
use self::frame::Frame;
pub use self::steps::{RowStep, Unnested};
use crate::batch::Batch;
use crate::error::{Blame, EngineError, Result};
use crate::job::Job;
use crate::report::Tally;

pub struct Program {
    nodes: Vec<Node>,
    results: Vec<usize>,
    origin: Origin,
    settings: Settings,
    tally: Arc<Tally>,
}

struct Node {
    action: Action,
    args: Vec<usize>,
    ty: Type,
    /// More than one parent wants its value.
    is_shared: bool,
    /// It may fail, be counted or be slow, so it must see only the rows that reach it.
    needs_guard: bool,
}

enum Action {
    Constant(ArrayRef),
    Call(Arc<dyn Kernel>, Use),
    Matches(Matcher),
    Nested(Box<bags::NestedStep>),
    Plain(ExprOp),
}

/// What becomes of a value.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Use {
    Whole,
    /// It is a member of a tuple, of type `Any`, and is cast.
    Cast,
    /// It is a call's tuple, of which such members are taken.
    Members,
}

impl Use {
    fn of_argument(self, parent: &Expr, argument: &Expr) -> Use {
        match (self, &parent.op, &argument.op) {
            (_, ExprOp::Cast(_), ExprOp::Member(_)) if argument.ty == Type::Any => Use::Cast,
            (Use::Cast, _, ExprOp::Call(_)) if argument.ty == Type::Tuple(Shape::Ragged(Content::Any)) => {
                Use::Members
            }
            _ => Use::Whole,
        }
    }
}

impl Program {
    pub fn new<'a>(exprs: impl IntoIterator<Item = &'a Expr>, origin: &Origin, job: &Job) -> Result<Program> {
        let (settings, tally) = (job.settings.clone(), job.tally.clone());
        let mut program =
            Program { nodes: Vec::new(), results: Vec::new(), origin: origin.clone(), settings, tally };
        let mut known = HashMap::default();
        for expr in exprs {
            let node = program.compile(expr, Use::Whole, &mut known, job).at(origin)?;
            program.results.push(node);
        }
        Ok(program)
    }

    /// Its failed casts are left out of the summary, because the same ones are made again.
    pub fn uncounted(self) -> Program {
        Program { tally: Arc::default(), ..self }
    }

    pub fn evaluate(&self, batch: &Batch) -> Result<Batch> {
        self.results(&Frame::whole(self, batch))
    }

    /// As [`Program::evaluate`], but a constant stays one value.
    pub fn columns(&self, batch: &Batch) -> Result<Vec<Column>> {
        let frame = Frame::whole(self, batch);
        self.results.iter().map(|node| frame.column(*node)).collect::<Result<_>>().at(&self.origin)
    }

    /// For some rows only. Columns that no expression uses are not copied.
    pub fn evaluate_rows(&self, batch: &Batch, rows: UInt32Array) -> Result<Batch> {
        self.results(&Frame::whole(self, batch).narrow(rows))
    }

    /// Where the program's one expression is true.
    pub fn holds(&self, batch: &Batch) -> Result<BooleanArray> {
        let holds = logic::holds(&Frame::whole(self, batch), self.results[0]).at(&self.origin)?;
        Ok(BooleanArray::new(holds, None))
    }

    /// The row count of a LIMIT, which is the program's one expression.
    pub fn count(&self) -> Result<usize> {
        let count = match Value::at(&self.evaluate(&Batch::new(Vec::new(), 1))?.columns[0], 0) {
            Value::Long(count) => usize::try_from(count).map_err(|_| count.to_string()),
            other => Err(if other == Value::Null { "null".to_owned() } else { other.to_string() }),
        };
        count
            .map_err(|found| EngineError::new(format!("LIMIT needs a count of 0 or more, not {found}")))
            .at(&self.origin)
    }

    fn results(&self, frame: &Frame) -> Result<Batch> {
        let columns = self.results.iter().map(|node| frame.array(*node)).collect::<Result<_>>();
        Ok(Batch::new(columns.at(&self.origin)?, frame.rows))
    }

    fn compile<'a>(
        &mut self,
        expr: &'a Expr,
        usage: Use,
        known: &mut HashMap<(&'a ExprOp, Vec<usize>, &'a Type, Use), usize>,
        job: &Job,
    ) -> Result<usize> {
        // Pig takes a condition as a value only when it is written `(c ? true : false)`.
        if let (ExprOp::If, [condition, yes, no]) = (&expr.op, &expr.args[..])
            && [&yes.op, &no.op]
                == [true, false].map(|value| ExprOp::Literal(Literal::Boolean(value))).each_ref()
            && expr.ty == Type::Boolean
        {
            return self.compile(condition, Use::Whole, known, job);
        }
        let args = expr
            .args
            .iter()
            .map(|arg| self.compile(arg, usage.of_argument(expr, arg), known, job))
            .collect::<Result<Vec<_>>>()?;
        let volatile = expr.op.is_volatile();
        let key = (&expr.op, args.clone(), &expr.ty, usage);
        if let Some(node) = known.get(&key).filter(|_| !volatile) {
            self.nodes[*node].is_shared = true;
            return Ok(*node);
        }
        let action = self.action(expr, usage, &args, job)?;
        let costly = matches!(action, Action::Call(..) | Action::Matches(_) | Action::Nested(_));
        let needs_guard = costly
            || matches!(expr.op, ExprOp::Assert(_) | ExprOp::NestedCross)
            || matches!(expr.op, ExprOp::Cast(_)) && !expr.args[0].ty.is_number()
            || args.iter().any(|arg| self.nodes[*arg].needs_guard);
        let foldable = !volatile
            && !matches!(expr.op, ExprOp::Column(_))
            && args.iter().all(|arg| self.constant(*arg).is_some());
        self.nodes.push(Node { action, args, ty: expr.ty.clone(), is_shared: false, needs_guard });
        let node = self.nodes.len() - 1;
        // A constant that fails stays as it is, and fails only if a row reaches it.
        if let Some(Ok(value)) = foldable.then(|| Frame::whole(self, &Batch::new(Vec::new(), 1)).array(node))
        {
            let node = &mut self.nodes[node];
            (node.action, node.needs_guard) = (Action::Constant(value), false);
        }
        known.insert(key, node);
        Ok(node)
    }

    fn action(&self, expr: &Expr, usage: Use, args: &[usize], job: &Job) -> Result<Action> {
        Ok(match &expr.op {
            ExprOp::Literal(literal) => Action::Constant(pigiron_values::literal(literal, &expr.ty)),
            ExprOp::Scalar(relation) => Action::Constant(job.scalar(*relation)?),
            ExprOp::Nested(step) => Action::Nested(Box::new(bags::NestedStep::new(step, &self.origin, job)?)),
            ExprOp::Matches => match self.constant(args[1]).map(|pattern| Value::at(pattern, 0)) {
                Some(Value::Text(pattern)) => Action::Matches(Matcher::new(Some(&pattern))),
                _ => Action::Matches(Matcher::new(None)),
            },
            ExprOp::Call(call) if call.function.hosted.is_some() => Action::Call(
                Arc::new(pigiron_udf::Function::new(&call.function, &call.spread, &expr.ty, &job.site)),
                usage,
            ),
            ExprOp::Call(call) => {
                let argument = |(at, arg): (usize, &Expr)| KernelArg {
                    ty: arg.ty.clone(),
                    constant: self.constant(args[at]).cloned(),
                    spread: call.spread.contains(&at),
                };
                let arguments: Vec<_> = expr.args.iter().enumerate().map(argument).collect();
                Action::Call(
                    pigiron_functions::kernel(&call.function, &arguments, &expr.ty, &self.settings)?,
                    usage,
                )
            }
            op => Action::Plain(op.clone()),
        })
    }

    fn constant(&self, node: usize) -> Option<&ArrayRef> {
        match &self.nodes[node].action {
            Action::Constant(value) => Some(value),
            _ => None,
        }
    }
}

fn inner(column: &Column) -> &ArrayRef {
    match column {
        Column::Array(array) | Column::Constant(array) => array,
    }
}
