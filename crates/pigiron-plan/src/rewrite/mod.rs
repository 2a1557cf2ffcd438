//! Rewrites of the typed plan. None changes a row, and none lets a function see a row that the script
//! keeps from it. Each pass reads one plan and builds the next, without recursing over relations.

mod builder;
mod filters;
mod fuse;
mod key_order;
mod paths;
mod printing;
mod prune;
mod unbag;

pub use key_order::in_key_order;
pub use printing::{Printing, for_printing};

use pigiron_types::Literal;

use self::builder::rebuild;
use crate::{Expr, ExprOp, Load, Op, Plan, RelationId, Step};

/// A plan that holds only what its roots need. A root has the columns of the relation that it stands for.
#[derive(Clone, Debug)]
pub struct Rewritten {
    pub plan: Plan,
    pub roots: Vec<RelationId>,
}

/// How many fields the rows of a LOAD without a schema seem to have.
pub type UsualWidth<'a> = &'a dyn Fn(&Load) -> Option<usize>;

/// The plan as written.
pub fn reachable(plan: &Plan, roots: &[RelationId]) -> Rewritten {
    rebuild(plan, roots, |builder, _, relation| builder.copy(relation))
}

/// The plan as written, except that SAMPLE keeps every row. Examples would otherwise come and go by chance.
pub fn without_sampling(plan: &Plan, roots: &[RelationId]) -> Rewritten {
    rebuild(plan, roots, |builder, _, mut relation| {
        if let Op::Step(_, Step::Filter(condition)) = &mut relation.op
            && condition.columns().is_empty()
            && condition
                .has(|op| matches!(op, ExprOp::Call(call) if call.volatile && call.function.hosted.is_none()))
        {
            *condition = Expr::literal(Literal::Boolean(true));
        }
        builder.copy(relation)
    })
}

pub fn optimize(plan: &Plan, roots: &[RelationId], usual_width: UsualWidth) -> Rewritten {
    let plan = unbag::unbag(&reachable(plan, roots));
    // The first pruning turns paths such as `(int)$3` into plain columns, past which filters can move.
    // The second drops the columns that only those filters used.
    let plan = prune::prune(&plan, usual_width);
    let plan = prune::prune(&filters::push_down(&plan), usual_width);
    let plan = fuse::fuse(&plan);
    reachable(&plan.plan, &plan.roots)
}
