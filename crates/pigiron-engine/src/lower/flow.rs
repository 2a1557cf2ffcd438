//! A relation on its way to becoming a stage.

use std::sync::Arc;

use arrow::datatypes::DataType;
use datafusion_physical_plan::ExecutionPlan;
use datafusion_physical_plan::union::UnionExec;
use pigiron_plan::{Expr, ExprOp, Origin, Step};
use pigiron_values::{arrow_type, pig_type};

use crate::batch::{schema_of, types_of};
use crate::error::Result;
use crate::job::Job;
use crate::operators::{Keyed, Operator, OperatorExec, Rows};
use crate::schedule::SharedRows;
use crate::sources::{KeptExec, TeeExec};
use crate::spill::{Parcel, total_bytes};

/// Rows that nothing has computed yet.
#[derive(Clone)]
pub struct Flow {
    plan: Arc<dyn ExecutionPlan>,
    /// Row-wise steps after `plan`, which become one operator.
    steps: Vec<(Step, Origin)>,
    pub types: Vec<DataType>,
    /// One for each partition.
    pub lanes: Vec<Lane>,
    /// A guess at the size of the rows.
    pub bytes: usize,
    /// The size of the files that the rows stem from, by which Pig counts part files.
    pub input_bytes: u64,
    /// It can be run twice, and the first rows of its partitions are a fair sample.
    pub can_sample: bool,
    /// The partitions are the buckets of a hash shuffle by these columns, which need not be repeated.
    pub hashed_by: Option<Vec<usize>>,
    /// The statement that takes these rows, and so pays for keeping them.
    pub reader: Origin,
}

#[derive(Clone, Copy, Default)]
pub struct Lane {
    pub input_bytes: u64,
    pub stem: Option<SharedRows>,
}

/// Rows that a stage has computed.
#[derive(Clone)]
pub struct Kept {
    pub partitions: Vec<Vec<Parcel>>,
    pub types: Vec<DataType>,
    pub input_bytes: u64,
    pub hashed_by: Option<Vec<usize>>,
}

impl Kept {
    /// Joins neighbouring partitions. Where `count` divides their number, the buckets of a hash shuffle
    /// become what a shuffle into `count` would have made.
    pub fn merged(mut self, count: usize) -> Kept {
        let (all, mut partitions) = (self.partitions.len(), self.partitions.into_iter());
        let run = |number| {
            partitions.by_ref().take(OperatorExec::run(number, count, all).len()).flatten().collect()
        };
        self.partitions = (0..count).map(run).collect();
        self
    }

    pub fn bytes(&self) -> usize {
        self.partitions.iter().map(|parcels| total_bytes(parcels)).sum()
    }

    pub fn into_flow(self) -> Flow {
        self.labelled(None)
    }

    /// With a last column that holds each partition's label.
    pub fn labelled(mut self, labels: Option<Vec<i64>>) -> Flow {
        let bytes = self.bytes();
        let lanes = self
            .partitions
            .iter()
            .map(|parcels| Lane { input_bytes: total_bytes(parcels) as u64, stem: None })
            .collect();
        self.types.extend(labels.as_ref().map(|_| DataType::Int64));
        let plan = Arc::new(KeptExec::new(self.partitions, labels, schema_of(self.types)));
        Flow::source(plan, lanes, bytes, self.input_bytes, false).hashed(self.hashed_by)
    }
}

impl Flow {
    pub fn source(
        plan: Arc<dyn ExecutionPlan>,
        lanes: Vec<Lane>,
        bytes: usize,
        input_bytes: u64,
        can_sample: bool,
    ) -> Flow {
        Flow {
            types: types_of(&plan.schema()),
            plan,
            steps: Vec::new(),
            lanes,
            bytes,
            input_bytes,
            can_sample,
            hashed_by: None,
            reader: Origin::default(),
        }
    }

    pub fn hashed(self, hashed_by: Option<Vec<usize>>) -> Flow {
        Flow { hashed_by, ..self }
    }

    pub fn read_by(self, reader: &Origin) -> Flow {
        Flow { reader: reader.clone(), ..self }
    }

    /// With an operator that only looks at the rows.
    pub fn tapped(self, tap: impl Operator + 'static, origin: &Origin) -> Flow {
        let (types, can_sample, hashed_by) = (self.types.clone(), self.can_sample, self.hashed_by.clone());
        Flow { can_sample, hashed_by, ..self.then(tap, origin, types) }
    }

    /// How many buckets it has, if it is shuffled by this key already.
    pub fn buckets_by(&self, keys: &[usize]) -> Option<usize> {
        (self.hashed_by.as_deref() == Some(keys)).then_some(self.lanes.len())
    }

    pub fn step(mut self, step: Step, origin: &Origin, types: Vec<DataType>) -> Flow {
        if let Step::Project(exprs) = &step {
            let place = |column: &usize| exprs.iter().position(|expr| expr.op == ExprOp::Column(*column));
            self.hashed_by = self.hashed_by.and_then(|columns| columns.iter().map(place).collect());
        }
        self.hashed_by.take_if(|columns| matches!(step, Step::Unnest(column) if columns.contains(&column)));
        self.steps.push((step, origin.clone()));
        Flow { types, reader: origin.clone(), ..self }
    }

    /// Computes the keys as columns, and drops the columns that are neither key nor carried.
    pub fn keyed(
        self,
        keys: impl IntoIterator<Item = Expr>,
        carried: Option<&[usize]>,
        origin: &Origin,
    ) -> (Flow, Keyed) {
        let carried = carried.map_or_else(|| (0..self.types.len()).collect(), <[usize]>::to_vec);
        let mut exprs: Vec<Expr> =
            carried.iter().map(|at| Expr::column(*at, pig_type(&self.types[*at]))).collect();
        let mut place = |key: Expr| {
            let known =
                exprs.iter().position(|expr| matches!(key.op, ExprOp::Column(_)) && expr.op == key.op);
            known.unwrap_or_else(|| {
                exprs.push(key);
                exprs.len() - 1
            })
        };
        let keys = keys.into_iter().map(&mut place).collect();
        let types: Vec<_> = exprs.iter().map(|expr| arrow_type(&expr.ty)).collect();
        (
            self.step(Step::Project(exprs), origin, types.clone()),
            Keyed { types, keys, carried: (0..carried.len()).collect() },
        )
    }

    /// Applies an operator to each partition of equally partitioned flows.
    pub fn apply(
        inputs: Vec<Flow>,
        operator: impl Operator + 'static,
        origin: &Origin,
        types: Vec<DataType>,
    ) -> Flow {
        let partitions = inputs[0].lanes.len();
        Flow::apply_in_runs(inputs, operator, partitions, origin, types)
    }

    fn apply_in_runs(
        inputs: Vec<Flow>,
        operator: impl Operator + 'static,
        runs: usize,
        origin: &Origin,
        types: Vec<DataType>,
    ) -> Flow {
        let lane = |run| {
            let lanes = || {
                inputs.iter().flat_map(|input| &input.lanes[OperatorExec::run(run, runs, input.lanes.len())])
            };
            Lane {
                input_bytes: lanes().map(|lane| lane.input_bytes).sum(),
                stem: lanes().find_map(|lane| lane.stem),
            }
        };
        let (lanes, (bytes, input_bytes)) = ((0..runs).map(lane).collect(), Flow::sizes(&inputs));
        let plans = inputs.into_iter().map(Flow::into_plan).collect();
        let plan = OperatorExec::new(Arc::new(operator), origin, plans, runs, schema_of(types));
        Flow::source(Arc::new(plan), lanes, bytes, input_bytes, false).read_by(origin)
    }

    pub fn then(self, operator: impl Operator + 'static, origin: &Origin, types: Vec<DataType>) -> Flow {
        Flow::apply(vec![self], operator, origin, types)
    }

    /// For an operator that shrinks its input the more, the more of it one task sees. Partitions of shared
    /// rows stay as they are, to remain in step with their other readers.
    pub fn then_in_long_runs(
        self,
        operator: impl Operator + 'static,
        origin: &Origin,
        types: Vec<DataType>,
        job: &Job,
    ) -> Flow {
        let runs = self.long_runs(job);
        Flow::apply_in_runs(vec![self], operator, runs, origin, types)
    }

    pub fn long_runs(&self, job: &Job) -> usize {
        if self.is_shared() { self.lanes.len() } else { self.lanes.len().min(job.config.threads) }
    }

    pub fn is_shared(&self) -> bool {
        self.lanes.iter().any(|lane| lane.stem.is_some())
    }

    /// The same rows, with neighbouring partitions joined.
    pub fn in_runs(self, runs: usize, origin: &Origin) -> Flow {
        let types = self.types.clone();
        Flow::apply_in_runs(vec![self], Rows::new(Vec::new()), runs, origin, types)
    }

    pub fn union(inputs: Vec<Flow>) -> Result<Flow> {
        let lanes = inputs.iter().flat_map(|input| input.lanes.clone()).collect();
        let ((bytes, input_bytes), can_sample) =
            (Flow::sizes(&inputs), inputs.iter().all(|input| input.can_sample));
        let plan = UnionExec::try_new(inputs.into_iter().map(Flow::into_plan).collect())?;
        Ok(Flow::source(plan, lanes, bytes, input_bytes, can_sample))
    }

    /// A flow for each reader of the relation with this number.
    pub fn shared(mut self, relation: usize, readers: usize, job: &Job) -> Vec<Flow> {
        if readers == 1 {
            return vec![self];
        }
        for (partition, lane) in self.lanes.iter_mut().enumerate() {
            lane.stem.get_or_insert((relation, partition));
        }
        let (lanes, bytes, input_bytes) = (self.lanes.clone(), self.bytes, self.input_bytes);
        let hashed_by = self.hashed_by.clone();
        let reader = |reader| {
            Flow::source(Arc::new(reader), lanes.clone(), bytes, input_bytes, false).hashed(hashed_by.clone())
        };
        TeeExec::readers(self.into_plan(), readers, job).into_iter().map(reader).collect()
    }

    pub fn into_plan(self) -> Arc<dyn ExecutionPlan> {
        let Some((_, origin)) = self.steps.last().cloned() else { return self.plan };
        Arc::new(OperatorExec::new(
            Arc::new(Rows::new(self.steps)),
            &origin,
            vec![self.plan],
            self.lanes.len(),
            schema_of(self.types),
        ))
    }

    fn sizes(flows: &[Flow]) -> (usize, u64) {
        flows.iter().fold((0, 0), |(bytes, input), flow| {
            (flow.bytes.saturating_add(bytes), flow.input_bytes.saturating_add(input))
        })
    }
}
