//! What a value may depend on besides its inputs.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};
use std::time::{SystemTime, UNIX_EPOCH};

use pigiron_types::Properties;

use crate::datetime::Zone;
use crate::{Result, ValueError};

const ZONE_PROPERTY: &str = "pig.datetime.default.tz";

#[derive(Clone, Debug, Default)]
pub struct Settings {
    zone: Option<Zone>,
    /// When the job started, in milliseconds since the epoch.
    pub start_millis: i64,
    pub properties: Arc<Properties>,
    /// Without it every path is local.
    pub side_files: Option<Arc<dyn SideFiles>>,
}

/// Finds the files and folders that functions read.
pub trait SideFiles: std::fmt::Debug + Send + Sync {
    /// Where one is on this machine, after fetching it if need be.
    fn local_path(&self, path: &str, properties: &Properties) -> Result<PathBuf>;
}

impl Settings {
    pub fn new(properties: &Properties) -> Result<Settings> {
        let parse = |id: &String| {
            Zone::parse(id).map_err(|error| ValueError::new(format!("{ZONE_PROPERTY}: {error}")))
        };
        Ok(Settings {
            zone: properties.get(ZONE_PROPERTY).map(parse).transpose()?,
            start_millis: SystemTime::now()
                .duration_since(UNIX_EPOCH)
                .map_or(0, |since| since.as_millis() as i64),
            properties: Arc::new(properties.clone()),
            side_files: None,
        })
    }

    pub fn side_file(&self, path: &str) -> Result<PathBuf> {
        self.side_files
            .as_ref()
            .map_or_else(|| Ok(path.into()), |files| files.local_path(path, &self.properties))
    }

    /// The zone of datetimes that name none. Only jobs that need it look up the machine's.
    pub fn zone(&self) -> Zone {
        static MACHINE: LazyLock<Zone> = LazyLock::new(|| {
            let id = std::env::var("TZ").ok().or_else(|| iana_time_zone::get_timezone().ok());
            id.and_then(|id| Zone::parse(id.trim_start_matches(':')).ok()).unwrap_or(Zone::UTC)
        });
        self.zone.unwrap_or_else(|| *MACHINE)
    }
}
