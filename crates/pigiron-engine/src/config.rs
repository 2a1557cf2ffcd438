//! The properties that steer the engine. None of them changes which rows a job gives.

use std::path::PathBuf;

use pigiron_types::Properties;

use crate::error::{EngineError, Result};

/// What one thread needs for buffers, whatever the job.
const MEMORY_PER_THREAD: usize = 64 << 20;

/// More part files than this are a slip in the script, and would exhaust the system's file handles or inodes.
pub const PARALLEL_LIMIT: usize = 100_000;

#[derive(Clone, Debug)]
pub struct Config {
    pub threads: usize,
    pub memory: usize,
    pub spill_folder: PathBuf,
    /// Bytes of input per task; by default it grows with the input.
    pub split_size: Option<u64>,
    pub default_parallel: Option<usize>,
    pub rewrites: bool,
    pub stop_on_failure: bool,
}

impl Config {
    pub fn new(properties: &Properties) -> Result<Config> {
        let size = |key| read(properties, key, "a size such as 512m or 4g", parse_size);
        let flag =
            |key| read(properties, key, "true or false", |text| text.to_lowercase().parse::<bool>().ok());
        let memory = size("pigiron.memory.limit")?.unwrap_or_else(|| machine_memory() / 2);
        let threads = read(properties, "pigiron.threads", "a number from 1 to 1024", |text| {
            text.parse().ok().filter(|threads| (1..=1024).contains(threads))
        })?;
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        // Pig takes -1 for "decide yourself".
        let parallel = read(properties, "default_parallel", "a number", |text| text.parse::<i64>().ok())?;
        Ok(Config {
            threads: threads.unwrap_or_else(|| cores().min(memory / MEMORY_PER_THREAD).max(1)),
            memory,
            spill_folder: properties.get("pigiron.spill.dir").map_or_else(std::env::temp_dir, PathBuf::from),
            split_size: size("pigiron.split.size")?.map(|size| size as u64),
            default_parallel: parallel
                .and_then(|count| usize::try_from(count).ok())
                .filter(|count| *count > 0),
            rewrites: flag("pigiron.rewrites")?.unwrap_or(true),
            stop_on_failure: flag("stop.on.failure")?.unwrap_or(false),
        })
    }

    /// Bytes of rows that one task may work on at once. Tables, keys and copies take a few times as much.
    pub fn task_bytes(&self) -> usize {
        (self.memory / (8 * self.threads)).clamp(1, 256 << 20)
    }
}

fn read<T>(
    properties: &Properties,
    key: &str,
    wanted: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>> {
    let parsed = |text: &String| {
        parse(text.trim()).ok_or_else(|| EngineError::new(format!("{key} must be {wanted}, not '{text}'")))
    };
    properties.get(key).map(parsed).transpose()
}

fn parse_size(text: &str) -> Option<usize> {
    let text = text.to_lowercase();
    let text = text.strip_suffix("ib").or(text.strip_suffix('b')).unwrap_or(&text);
    let unit = ["k", "m", "g", "t"]
        .iter()
        .zip(1..)
        .find_map(|(suffix, power)| Some((text.strip_suffix(suffix)?, power)));
    let (number, power) = unit.unwrap_or((text, 0));
    let bytes = number.trim().parse::<f64>().ok()? * 1024f64.powi(power);
    (bytes.is_finite() && bytes >= 1.0).then_some(bytes as usize)
}

/// The container's limit, if that is lower than the machine's memory.
fn machine_memory() -> usize {
    let mut system = sysinfo::System::new();
    system.refresh_memory_specifics(sysinfo::MemoryRefreshKind::nothing().with_ram());
    let container = (system.total_memory() > 0).then(|| system.cgroup_limits()).flatten();
    container.map_or(system.total_memory(), |limits| limits.total_memory).max(256 << 20) as usize
}

#[cfg(test)]
mod tests {
    use super::parse_size;

    #[test]
    fn sizes_take_units() {
        assert_eq!(["512m", "0.5GB", "512 MiB", "536870912"].map(parse_size), [Some(512 << 20); 4]);
        assert_eq!(["", "0", "-1g", "lots", "inf"].map(parse_size), [None; 5]);
    }
}
