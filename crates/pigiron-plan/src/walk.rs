//! Visiting and rebuilding expressions and operators, for the rewrites and the engine.

use pigiron_types::{Hosted, Literal};

use crate::{Expr, ExprOp, GroupInput, Op, Plan, Relation, RelationId, Step};

impl ExprOp {
    /// Whether two evaluations on one row may differ.
    pub fn is_volatile(&self) -> bool {
        match self {
            ExprOp::Call(call) => call.volatile,
            ExprOp::Nested(step) => step.exprs().any(Expr::is_volatile),
            _ => false,
        }
    }
}

impl Expr {
    /// Visits every part, including those of nested operators.
    pub(crate) fn visit(&self, each: &mut impl FnMut(&Expr)) {
        each(self);
        if let ExprOp::Nested(step) = &self.op {
            step.exprs().for_each(|expr| expr.visit(each));
        }
        self.args.iter().for_each(|arg| arg.visit(each));
    }

    pub(crate) fn has(&self, test: impl Fn(&ExprOp) -> bool) -> bool {
        let mut found = false;
        self.visit(&mut |expr| found |= test(&expr.op));
        found
    }

    pub fn is_volatile(&self) -> bool {
        self.has(|op| matches!(op, ExprOp::Call(call) if call.volatile))
    }

    /// Whether it calls users' code of which `test` holds.
    pub(crate) fn has_hosted(&self, test: impl Fn(&Hosted) -> bool) -> bool {
        self.has(|op| matches!(op, ExprOp::Call(call) if call.function.hosted.as_deref().is_some_and(&test)))
    }

    /// Whether it might stop the job, and so must see no row that the script keeps from it.
    pub fn may_fail(&self) -> bool {
        let mut may_fail = false;
        self.visit(&mut |expr| {
            may_fail |= match &expr.op {
                ExprOp::Call(_) | ExprOp::Assert(_) => true,
                ExprOp::Matches => !expr.args[1].is_constant(),
                _ => false,
            }
        });
        may_fail
    }

    pub fn is_constant(&self) -> bool {
        self.columns().is_empty() && !self.is_volatile()
    }

    /// The value of a whole number that the script wrote, cast or not.
    pub(crate) fn written_number(&self) -> Option<i64> {
        match &self.op {
            ExprOp::Literal(Literal::Int(value)) => Some((*value).into()),
            ExprOp::Literal(Literal::Long(value)) => Some(*value),
            ExprOp::Cast(_) if self.ty == pigiron_types::Type::Long => self.args[0].written_number(),
            _ => None,
        }
    }

    /// The input columns that it uses, ascending.
    pub fn columns(&self) -> Vec<usize> {
        fn collect(expr: &Expr, columns: &mut Vec<usize>) {
            columns.extend(expr.as_column());
            expr.args.iter().for_each(|arg| collect(arg, columns));
        }
        let mut columns = Vec::new();
        collect(self, &mut columns);
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    pub(crate) fn as_column(&self) -> Option<usize> {
        match self.op {
            ExprOp::Column(column) => Some(column),
            _ => None,
        }
    }

    /// The same operation on other arguments.
    pub(crate) fn with_args(&self, args: impl FnMut(&Expr) -> Expr) -> Expr {
        Expr::new(self.op.clone(), self.args.iter().map(args).collect(), self.ty.clone())
    }

    /// With each column replaced by an expression of the same layout.
    pub(crate) fn substituted(&self, column: &mut impl FnMut(usize) -> Expr) -> Expr {
        match self.op {
            ExprOp::Column(at) => Expr { ty: self.ty.clone(), ..column(at) },
            _ => self.with_args(|arg| arg.substituted(column)),
        }
    }

    pub(crate) fn renumbered(&self, number: impl Fn(usize) -> usize) -> Expr {
        self.substituted(&mut |at| Expr::column(number(at), self.ty.clone()))
    }

    fn map_scalars(&mut self, map: &mut impl FnMut(RelationId) -> RelationId) {
        match &mut self.op {
            ExprOp::Scalar(relation) => *relation = map(*relation),
            ExprOp::Nested(step) => step.exprs_mut().for_each(|expr| expr.map_scalars(map)),
            _ => {}
        }
        self.args.iter_mut().for_each(|arg| arg.map_scalars(map));
    }
}

/// Defines a method that lists expressions, and its twin that lends them for changing.
macro_rules! lists_exprs {
    ($exprs:ident, $iter:ident, $($mutable:tt)?) => {
        impl Step {
            pub(crate) fn $exprs(&$($mutable)? self) -> impl Iterator<Item = &$($mutable)? Expr> {
                let exprs: Vec<_> = match self {
                    Step::Filter(expr) | Step::Limit(expr) => vec![expr],
                    Step::Project(exprs) => exprs.$iter().collect(),
                    Step::Order(keys) => keys.$iter().map(|key| &$($mutable)? key.expr).collect(),
                    Step::Unnest(_) | Step::Distinct => Vec::new(),
                };
                exprs.into_iter()
            }
        }

        impl Op {
            pub(crate) fn $exprs(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                match self {
                    Op::Load(load) => load.filters.$iter().map(|(expr, _)| expr).collect(),
                    Op::Step(_, step) => step.$exprs().collect(),
                    Op::Group(inputs) => inputs.$iter().flat_map(|input| input.keys.$iter()).collect(),
                    Op::Aggregate(input, calls) => {
                        let of_calls = calls.$iter().flat_map(|call| call.filter.$iter().chain([&$($mutable)? call.value]));
                        input.keys.$iter().chain(of_calls).collect()
                    }
                    Op::Arrange { input, order, limit } => {
                        input.keys.$iter().chain(order.$iter().map(|key| &$($mutable)? key.expr)).chain(limit).collect()
                    }
                    Op::Join(join) => join.left.keys.$iter().chain(join.right.keys.$iter()).collect(),
                    Op::Union(_) | Op::Stream(..) => Vec::new(),
                    Op::Rank { keys, .. } => keys.$iter().map(|key| &$($mutable)? key.expr).collect(),
                }
            }
        }
    };
}
lists_exprs!(exprs, iter,);
lists_exprs!(exprs_mut, iter_mut, mut);

impl Step {
    pub fn runs_user_code(&self) -> bool {
        self.exprs().any(|expr| expr.has_hosted(|_| true))
    }

    /// The same step with each expression changed.
    pub(crate) fn mapped(&self, mut change: impl FnMut(&Expr) -> Expr) -> Step {
        let mut step = self.clone();
        step.exprs_mut().for_each(|expr| *expr = change(expr));
        step
    }
}

impl Op {
    pub fn inputs(&self) -> Vec<RelationId> {
        match self {
            Op::Load(_) => Vec::new(),
            Op::Step(input, _) | Op::Stream(input, _) | Op::Rank { input, .. } => vec![*input],
            Op::Group(inputs) => inputs.iter().map(|input| input.relation).collect(),
            Op::Aggregate(input, _) | Op::Arrange { input, .. } => vec![input.relation],
            Op::Join(join) => vec![join.left.relation, join.right.relation],
            Op::Union(inputs) => inputs.clone(),
        }
    }

    /// Such an operator must not be run twice, not even for a sample.
    pub fn runs_user_code(&self) -> bool {
        match self {
            Op::Load(load) => load.loader.hosted.is_some(),
            Op::Aggregate(_, calls) if calls.iter().any(|call| call.function.hosted.is_some()) => true,
            _ => self.keeps_state() || self.exprs().iter().any(|expr| expr.has_hosted(|_| true)),
        }
    }

    /// Whether it runs code in which one row may affect the next.
    pub fn keeps_state(&self) -> bool {
        matches!(self, Op::Stream(..))
            || self.exprs().iter().any(|expr| expr.has_hosted(|hosted| hosted.keeps_state))
    }

    /// The relations that its expressions use as scalars, each once.
    pub fn scalars(&self) -> Vec<RelationId> {
        let mut scalars = Vec::new();
        for expr in self.exprs() {
            expr.visit(&mut |part| {
                scalars.extend(if let ExprOp::Scalar(relation) = part.op { Some(relation) } else { None })
            });
        }
        scalars.sort_unstable();
        scalars.dedup();
        scalars
    }

    /// All that must be computed first: the inputs, then the scalars.
    pub fn sources(&self) -> Vec<RelationId> {
        [self.inputs(), self.scalars()].concat()
    }

    /// `map` is given the inputs in the order of [`Op::inputs`].
    pub(crate) fn map_inputs(&mut self, mut map: impl FnMut(RelationId) -> RelationId) {
        let inputs = match self {
            Op::Load(_) => Vec::new(),
            Op::Step(input, _) | Op::Stream(input, _) | Op::Rank { input, .. } => vec![input],
            Op::Group(inputs) => inputs.iter_mut().map(|input| &mut input.relation).collect(),
            Op::Aggregate(input, _) | Op::Arrange { input, .. } => vec![&mut input.relation],
            Op::Join(join) => vec![&mut join.left.relation, &mut join.right.relation],
            Op::Union(inputs) => inputs.iter_mut().collect(),
        };
        inputs.into_iter().for_each(|input| *input = map(*input));
    }

    pub(crate) fn map_scalars(&mut self, mut map: impl FnMut(RelationId) -> RelationId) {
        self.exprs_mut().into_iter().for_each(|expr| expr.map_scalars(&mut map));
    }
}

impl Relation {
    /// Each of its columns, as an expression over it.
    pub fn column_exprs(&self) -> Vec<Expr> {
        self.shape
            .columns()
            .iter()
            .enumerate()
            .map(|(at, field)| Expr::column(at, field.ty.clone()))
            .collect()
    }
}

impl GroupInput {
    /// The columns that reach the result, as expressions over the input.
    pub(crate) fn carried_exprs(&self, plan: &Plan) -> Vec<Expr> {
        let all = plan[self.relation].column_exprs();
        self.carried
            .as_ref()
            .map_or_else(|| all.clone(), |carried| carried.iter().map(|at| all[*at].clone()).collect())
    }
}

impl Plan {
    /// The nearest relation, from this one back through row-wise steps, for which Pig would run reducers.
    pub fn last_shuffle(&self, mut id: RelationId) -> Option<RelationId> {
        loop {
            id = match &self[id].op {
                Op::Load(_) | Op::Union(_) => return None,
                Op::Step(input, Step::Filter(_) | Step::Project(_) | Step::Unnest(_))
                | Op::Stream(input, _) => *input,
                Op::Join(join) if join.keeps_order => join.left.relation,
                Op::Rank { input, keys, .. } if keys.is_empty() => *input,
                _ => return Some(id),
            };
        }
    }

    /// How often each relation is read, by `roots` and by what they need. Zero for one that nothing needs.
    pub(crate) fn readers(&self, roots: &[RelationId]) -> Vec<usize> {
        let mut readers = vec![0; self.iter().len()];
        roots.iter().for_each(|root| readers[root.0] += 1);
        for (id, relation) in self.iter().rev() {
            if readers[id.0] > 0 {
                relation.op.sources().iter().for_each(|source| readers[source.0] += 1);
            }
        }
        readers
    }
}
