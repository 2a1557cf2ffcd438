//! HDFS, spoken to directly: neither Java nor Hadoop is needed.

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures::{FutureExt, TryStreamExt};
use hdfs_native::client::FileStatus;
use hdfs_native::file::FileWriter;
use hdfs_native::{Client, ClientBuilder, HdfsError, WriteOptions};
use pigiron_types::Properties;
use tokio::sync::OnceCell;

use super::Address;
use super::network::{self, Task};
use super::spool::{Destination, Part, Spool};
use crate::files::input::InputFile;
use crate::files::overlap::each;
use crate::files::reader::OpenFile;
use crate::files::system::{Access, FileSystem, Listing, Status};
use crate::files::writer::NewFile;

const USUAL_PORT: u16 = 8020;
const FOLDER_MODE: u32 = 0o755;

/// The pause before each further attempt is twice the last: six seconds in all.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const RETRIES: u32 = 6;

/// The client itself would wait for ever on a server that has stopped answering.
const ANSWER_TIME: Duration = Duration::from_secs(120);

type Answer<T> = Result<T, HdfsError>;

pub struct Hdfs {
    client: Client,
    root: String,
    url: String,
    spool_folder: PathBuf,
}

impl Hdfs {
    pub fn new(address: &Address, settings: &Properties, spool_folder: PathBuf) -> io::Result<Hdfs> {
        let (root, name) = (address.root(), &address.authority);
        let is_complete = name.contains(':') || settings.contains_key(&format!("dfs.ha.namenodes.{name}"));
        let url = if is_complete { root.clone() } else { format!("{root}:{USUAL_PORT}") };
        let client = ClientBuilder::new().with_url(&url).with_config(settings);
        let client = client.with_io_runtime(network::runtime()?.clone()).build().map_err(explained)?;
        Ok(Hdfs { client, root, url, spool_folder })
    }

    /// For a call that may be made twice.
    fn ask<T: Send + 'static, F: Future<Output = Answer<T>> + Send + 'static>(
        &self,
        path: &Path,
        call: impl Fn(Client, String) -> F + Send + 'static,
    ) -> io::Result<T> {
        let (client, path) = (self.client.clone(), text(path));
        network::wait(retried(move || call(client.clone(), path.clone())))
    }

    fn file_status(&self, path: &Path) -> io::Result<FileStatus> {
        self.ask(path, async |client, path| client.get_file_info(&path).await)
    }

    fn writing(&self, path: &Path, appends: bool) -> Box<dyn NewFile> {
        let hidden =
            path.with_file_name(format!("._COPYING_.{}", path.file_name().unwrap_or_default().display()));
        let (client, path, hidden) = (self.client.clone(), text(path), (!appends).then(|| text(&hidden)));
        let file = Writing { client, path, hidden, last_part: None };
        Box::new(Spool::new(file, self.spool_folder.clone()))
    }
}

impl FileSystem for Hdfs {
    fn root(&self) -> &str {
        &self.root
    }

    fn identity(&self) -> &str {
        &self.url
    }

    fn status(&self, path: &Path) -> io::Result<Option<Status>> {
        match self.file_status(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            found => Ok(Some(status(&found?))),
        }
    }

    fn access(&self, path: &Path) -> io::Result<Access> {
        let FileStatus { permission, owner, group, replication, .. } = self.file_status(path)?;
        Ok(Access { mode: permission.into(), owner, group, copies: replication.unwrap_or(0) })
    }

    fn children(&self, folder: &Path) -> io::Result<Listing> {
        let listing = self.ask(folder, async |client, path| client.list_status(&path, false).await)?;
        Ok(listing.iter().map(|child| (child.path.clone().into(), status(child))).collect())
    }

    fn open(&self, file: &InputFile) -> io::Result<OpenFile> {
        let opened = Arc::new((self.client.clone(), text(&file.path.path), OnceCell::new()));
        let attempt = move |range: Range<u64>| {
            let opened = opened.clone();
            async move {
                let (client, path, reader) = &*opened;
                let reader = reader.get_or_try_init(|| client.read(path)).await?;
                if range.end > reader.file_length() as u64 {
                    return Ok(Vec::new());
                }
                reader
                    .read_range_stream(range.start as usize, (range.end - range.start) as usize)
                    .try_collect()
                    .await
            }
        };
        let fetch = move |range: Range<u64>| {
            let attempt = attempt.clone();
            retried(move || attempt(range.clone())).boxed()
        };
        Ok(OpenFile::remote(Arc::new(fetch), file.size))
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn NewFile>> {
        Ok(self.writing(path, false))
    }

    fn append(&self, path: &Path) -> io::Result<Box<dyn NewFile>> {
        Ok(self.writing(path, self.status(path)?.is_some()))
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        self.ask(path, async |client, path| client.mkdirs(&path, FOLDER_MODE, true).await)
    }

    fn remove(&self, path: &Path, _: &Status) -> io::Result<()> {
        self.ask(path, async |client, path| client.delete(&path, true).await.map(drop))
    }

    fn remove_only(&self, _: &Path, files: &[PathBuf], folders: &[PathBuf]) -> io::Result<()> {
        let remove =
            |path: &PathBuf| self.ask(path, async |client, path| client.delete(&path, false).await.map(drop));
        each(true, files.iter().collect(), remove)?;
        folders
            .iter()
            .try_for_each(|folder| if self.children(folder)?.is_empty() { remove(folder) } else { Ok(()) })
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        let (client, from, to) = (self.client.clone(), text(from), text(to));
        network::wait(async move { in_time(client.rename(&from, &to, false)).await.map_err(explained) })
    }

    fn set_mode(&self, path: &Path, mode: u32) -> io::Result<()> {
        self.ask(path, move |client, path| async move { client.set_permission(&path, mode).await })
    }

    fn set_copies(&self, path: &Path, copies: u32) -> io::Result<()> {
        self.ask(
            path,
            move |client, path| async move { client.set_replication(&path, copies).await.map(drop) },
        )
    }
}

/// The file is created with its first part, so that many small ones hold no connections while they fill.
struct Writing {
    client: Client,
    path: String,
    /// Where a new file is until it is whole. One that is appended to has no such place.
    hidden: Option<String>,
    last_part: Option<Task<FileWriter>>,
}

impl Writing {
    /// Waits for the last part.
    fn writer(&mut self) -> io::Result<FileWriter> {
        let (client, path, hidden) = (self.client.clone(), self.path.clone(), self.hidden.clone());
        let open = async move {
            match hidden {
                None => client.append(&path).await,
                Some(hidden) => client.create(&hidden, WriteOptions::default().overwrite(true)).await,
            }
        };
        let opening = || network::start(async { in_time(open).await.map_err(explained) });
        self.last_part.take().unwrap_or_else(opening).wait()
    }
}

impl Destination for Writing {
    fn send(&mut self, part: Part) -> io::Result<()> {
        let mut writer = self.writer()?;
        self.last_part = Some(network::start(async move {
            let (bytes, _memory) = part.load().await?;
            in_time(writer.write(bytes)).await.map(|_| writer).map_err(explained)
        }));
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        let mut writer = self.writer()?;
        let (client, path, hidden) = (self.client.clone(), self.path.clone(), self.hidden.take());
        let close = async move {
            writer.close().await?;
            let Some(hidden) = hidden else { return Ok(()) };
            client.rename(&hidden, &path, true).await
        };
        network::wait(async { in_time(close).await.map_err(explained) })
    }
}

async fn in_time<T>(call: impl Future<Output = Answer<T>>) -> Answer<T> {
    tokio::time::timeout(ANSWER_TIME, call).await.map_err(|_| io::Error::from(ErrorKind::TimedOut))?
}

async fn retried<T, F: Future<Output = Answer<T>>>(call: impl Fn() -> F) -> io::Result<T> {
    for attempt in 0..RETRIES {
        match in_time(call()).await {
            Err(HdfsError::IOError(error)) if error.kind() == ErrorKind::TimedOut => return Err(error),
            Err(HdfsError::IOError(_) | HdfsError::DataTransferError(_) | HdfsError::FatalRPCError(..)) => {}
            answer => return answer.map_err(explained),
        }
        tokio::time::sleep(FIRST_PAUSE * (1 << attempt)).await;
    }
    in_time(call()).await.map_err(explained)
}

/// The NameNode's refusals come with a Java stack trace, which tells a user nothing.
fn explained(error: HdfsError) -> io::Error {
    let first_line = |text: &str| text.lines().next().unwrap_or_default().to_owned();
    match error {
        HdfsError::IOError(error) => io::Error::other(format!("HDFS does not answer: {error}")),
        HdfsError::FileNotFound(_) => ErrorKind::NotFound.into(),
        HdfsError::AlreadyExists(_) => ErrorKind::AlreadyExists.into(),
        HdfsError::RPCError(class, message) if class.ends_with("AccessControlException") => {
            io::Error::new(ErrorKind::PermissionDenied, first_line(&message))
        }
        HdfsError::RPCError(_, message) | HdfsError::FatalRPCError(_, message) => {
            io::Error::other(first_line(&message))
        }
        other => io::Error::other(other.to_string()),
    }
}

fn status(file: &FileStatus) -> Status {
    let modified = SystemTime::UNIX_EPOCH + Duration::from_millis(file.modification_time);
    Status { is_folder: file.isdir, is_link: false, size: file.length as u64, modified, version: None }
}

fn text(path: &Path) -> String {
    path.to_string_lossy().into()
}
