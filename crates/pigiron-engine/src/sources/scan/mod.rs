//! LOAD, as a `FileSource` under DataFusion's `DataSourceExec`: the one kind of source that a cluster can slice.

mod filter;
mod hosted;
mod reader;

use std::sync::{Arc, OnceLock};

use datafusion_common::tree_node::TreeNodeRecursion;
use datafusion_datasource::file::FileSource;
use datafusion_datasource::file_groups::FileGroup;
use datafusion_datasource::file_scan_config::{FileScanConfig, FileScanConfigBuilder};
use datafusion_datasource::file_stream::{FileOpenFuture, FileOpener};
use datafusion_datasource::source::DataSourceExec;
use datafusion_datasource::{PartitionedFile, TableSchema};
use datafusion_execution::object_store::ObjectStoreUrl;
use datafusion_physical_plan::metrics::ExecutionPlanMetricsSet;
use datafusion_physical_plan::{ExecutionPlan, PhysicalExpr};
use futures::{FutureExt, StreamExt};
use object_store::ObjectStore;
use parking_lot::Mutex;
use pigiron_plan::{Load, Origin, RelationId};
use pigiron_storage::{InputFile, Loader, Prefetcher, Split};
use pigiron_values::arrow_type;

pub use self::filter::storage_filter;
pub use self::hosted::HostedScan;
use self::reader::{Recipe, SplitReader};
use crate::batch::{expand, schema_of};
use crate::error::{Blame, EngineError, Result};
use crate::job::Job;
use crate::operators::batch_stream;

struct Slicing {
    /// Enough that many cores stay busy to the end, whatever this machine has.
    fewest_tasks: u64,
    split_sizes: (u64, u64),
    /// Opening a file costs about as much as reading this many bytes.
    opening_bytes: u64,
}

const LOCAL: Slicing =
    Slicing { fewest_tasks: 64, split_sizes: (1 << 20, 32 << 20), opening_bytes: 16 << 10 };

/// Each task begins by waiting for a request.
const REMOTE: Slicing =
    Slicing { fewest_tasks: 16, split_sizes: (4 << 20, 128 << 20), opening_bytes: 32 << 10 };

/// The splits of each task, in the order of the input. Small files share a task.
pub fn plan_tasks(loader: &Loader, files: &[InputFile], job: &Job) -> Result<Vec<Vec<Split>>> {
    let total: u64 = files.iter().map(|file| file.size).sum();
    let Slicing { fewest_tasks, split_sizes, opening_bytes } =
        if files.iter().any(|file| file.path.is_remote()) { REMOTE } else { LOCAL };
    // A power of two, so that splits end where part files do.
    let size = job
        .config
        .split_size
        .unwrap_or(1 << (total / fewest_tasks).clamp(split_sizes.0, split_sizes.1).ilog2());
    let (mut tasks, mut task, mut filled) = (Vec::new(), Vec::new(), 0);
    for file in files {
        for split in loader.splits(file, size)? {
            let cost = split.range.end - split.range.start + opening_bytes;
            if filled + cost > size && !task.is_empty() {
                tasks.push(std::mem::take(&mut task));
                filled = 0;
            }
            filled += cost;
            task.push(split);
        }
    }
    tasks.push(task);
    Ok(tasks)
}

#[derive(Clone)]
pub struct Scan {
    id: RelationId,
    load: Arc<Load>,
    loader: Loader,
    origin: Origin,
    schema: TableSchema,
    metrics: ExecutionPlanMetricsSet,
    job: Arc<Job>,
    recipe: Arc<OnceLock<Result<Arc<Recipe>>>>,
}

impl Scan {
    pub fn plan(
        id: RelationId,
        load: &Load,
        loader: Loader,
        origin: &Origin,
        tasks: Vec<Vec<Split>>,
        job: &Arc<Job>,
    ) -> Arc<dyn ExecutionPlan> {
        let schema = schema_of(load.columns[..load.kept].iter().map(|column| arrow_type(&column.ty)));
        let source = Scan {
            id,
            load: Arc::new(load.clone()),
            loader,
            origin: origin.clone(),
            schema: TableSchema::builder(schema).build(),
            metrics: ExecutionPlanMetricsSet::new(),
            job: job.clone(),
            recipe: Arc::default(),
        };
        // An object store's paths cannot spell every local name, so the split itself goes along.
        let file = |split: Split| {
            let (name, range) = (split.path().to_string(), split.range.clone());
            PartitionedFile::new_with_range(name, split.file.size, range.start as i64, range.end as i64)
                .with_extension(split)
        };
        let groups =
            tasks.into_iter().map(|splits| FileGroup::new(splits.into_iter().map(file).collect())).collect();
        let config = FileScanConfigBuilder::new(ObjectStoreUrl::local_filesystem(), Arc::new(source));
        DataSourceExec::from_data_source(config.with_file_groups(groups).with_preserve_order(true).build())
    }
}

/// Opens the splits of one task, in their order.
struct Opener {
    scan: Scan,
    prefetcher: Arc<Mutex<Prefetcher>>,
}

impl FileOpener for Opener {
    fn open(&self, file: PartitionedFile) -> datafusion_common::Result<FileOpenFuture> {
        let split =
            file.extension::<Split>().cloned().ok_or_else(|| EngineError::internal("a file has no split"))?;
        let Scan { id, load, loader, origin, schema, job, recipe, .. } = &self.scan;
        let recipe =
            recipe.get_or_init(|| Recipe::new(Some(*id), load, origin, job).map(Arc::new)).clone()?;
        let (origin, loader, prefetcher) = (origin.clone(), loader.clone(), self.prefetcher.clone());
        // The file is opened when its first rows are wanted, which for a task that is skipped is never.
        let batches = expand(std::iter::once(Ok(split)), move |split: Split| {
            let split = Split { file: prefetcher.lock().take(split.file), ..split };
            Ok(Box::new(SplitReader::open(recipe.clone(), &loader, split)?))
        });
        let batches = futures::stream::iter(batches.map(move |batch| batch.at(&origin)));
        Ok(futures::future::ok(batch_stream(schema.table_schema().clone(), batches).boxed()).boxed())
    }
}

impl FileSource for Scan {
    fn create_file_opener(
        &self,
        _: Arc<dyn ObjectStore>,
        config: &FileScanConfig,
        task: usize,
    ) -> datafusion_common::Result<Arc<dyn FileOpener>> {
        let splits = config.file_groups.get(task).into_iter().flat_map(FileGroup::iter);
        let files = splits.filter_map(|file| Some(&file.extension::<Split>()?.file));
        Ok(Arc::new(Opener { scan: self.clone(), prefetcher: Arc::new(Mutex::new(Prefetcher::new(files))) }))
    }

    fn table_schema(&self) -> &TableSchema {
        &self.schema
    }

    fn with_batch_size(&self, _: usize) -> Arc<dyn FileSource> {
        Arc::new(self.clone())
    }

    fn metrics(&self) -> &ExecutionPlanMetricsSet {
        &self.metrics
    }

    fn file_type(&self) -> &str {
        &self.load.loader.name
    }

    fn supports_repartitioning(&self) -> bool {
        false
    }

    fn apply_expressions(
        &self,
        _: &mut dyn FnMut(&Arc<dyn PhysicalExpr>) -> datafusion_common::Result<TreeNodeRecursion>,
    ) -> datafusion_common::Result<TreeNodeRecursion> {
        Ok(TreeNodeRecursion::Continue)
    }
}
