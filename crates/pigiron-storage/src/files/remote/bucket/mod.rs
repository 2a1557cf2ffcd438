//! An object store as a file system. A folder is the keys that start with its name and a slash. Hadoop and the
//! consoles also keep an empty object for a folder, which is named `folder/` or `folder_$folder$`.

mod aws_keys;
mod clients;
mod errors;
mod output;
mod upload;

use std::io::{self, ErrorKind};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use futures::{FutureExt, StreamExt, TryStreamExt};
use object_store::list::{PaginatedListOptions, PaginatedListStore};
use object_store::multipart::MultipartStore;
use object_store::path::Path as Key;
use object_store::{GetOptions, ListResult, ObjectMeta, ObjectStore, ObjectStoreExt, PutPayload};
use pigiron_types::Properties;

use self::errors::explained;
pub use self::output::{HeldOutput, check_finished};
use self::upload::Uploads;
use super::spool::Spool;
use super::{Address, network};
use crate::files::input::InputFile;
use crate::files::location::is_hidden;
use crate::files::reader::OpenFile;
use crate::files::system::{Access, FileSystem, Listing, Status};
use crate::files::writer::NewFile;

const OLD_FOLDER_MARK: &str = "_$folder$";

/// The largest object that S3 copies in one request.
const COPY_LIMIT: u64 = 5 << 30;

trait Store: ObjectStore + MultipartStore + PaginatedListStore {}

impl<T: ObjectStore + MultipartStore + PaginatedListStore> Store for T {}

#[derive(Clone)]
pub struct Bucket {
    store: Arc<dyn Store>,
    root: String,
    root_with_keys: String,
    identity: String,
    spool_folder: PathBuf,
    /// For the files of an output, which appear together.
    held: Option<Arc<Uploads>>,
}

impl Bucket {
    pub(super) fn new(address: &Address, settings: &Properties, spool_folder: PathBuf) -> io::Result<Bucket> {
        let (family, store) = clients::connect(address, settings)?;
        let identity = format!("{family}://{}", address.authority);
        Ok(Bucket {
            store,
            root: address.root(),
            root_with_keys: address.root_with_keys(),
            identity,
            spool_folder,
            held: None,
        })
    }

    fn ask<T: Send + 'static, F: Future<Output = object_store::Result<T>> + Send + 'static>(
        &self,
        call: impl FnOnce(Arc<dyn Store>) -> F,
    ) -> io::Result<T> {
        network::wait(call(self.store.clone()).map(|answer| answer.map_err(explained)))
    }

    /// Every page, or with `max_keys` the first that is not empty.
    fn list(&self, folder: &Key, mut options: PaginatedListOptions) -> io::Result<ListResult> {
        let prefix = (!folder.is_root()).then(|| format!("{folder}/"));
        self.ask(async move |store| {
            let mut all = ListResult { common_prefixes: Vec::new(), objects: Vec::new() };
            loop {
                let page = store.list_paginated(prefix.as_deref(), options.clone()).await?;
                all.common_prefixes.extend(page.result.common_prefixes);
                all.objects.extend(page.result.objects);
                options.page_token = page.page_token;
                if options.page_token.is_none() || (options.max_keys.is_some() && !all.objects.is_empty()) {
                    return Ok(all);
                }
            }
        })
    }

    fn objects_under(&self, folder: &Key) -> io::Result<Vec<ObjectMeta>> {
        Ok(self.list(folder, PaginatedListOptions::default())?.objects)
    }

    /// A folder would vanish with its last object.
    fn keep_parent(&self, removed: &Path) -> io::Result<()> {
        removed.parent().map_or(Ok(()), |parent| self.create_folder(parent))
    }

    fn put_empty(&self, key: Key) -> io::Result<()> {
        self.ask(async move |store| store.put(&key, PutPayload::new()).await.map(drop))
    }

    fn delete(&self, mut keys: Vec<Key>) -> io::Result<()> {
        // MinIO garbles its answer for a key that is named twice.
        keys.sort_unstable();
        keys.dedup();
        self.ask(async move |store| {
            let deleted = store.delete_stream(futures::stream::iter(keys).map(Ok).boxed());
            let failures = deleted.filter_map(|outcome| futures::future::ready(outcome.err()));
            let mut failures = failures.filter(|error| {
                futures::future::ready(!matches!(error, object_store::Error::NotFound { .. }))
            });
            failures.next().await.map_or(Ok(()), Err)
        })
    }
}

impl FileSystem for Bucket {
    fn root(&self) -> &str {
        &self.root
    }

    fn identity(&self) -> &str {
        &self.identity
    }

    fn root_with_keys(&self) -> &str {
        &self.root_with_keys
    }

    fn as_bucket(&self) -> Option<&Bucket> {
        Some(self)
    }

    fn status(&self, path: &Path) -> io::Result<Option<Status>> {
        let key = key(path)?;
        let head = |key: Key| match self.ask(async move |store| store.head(&key).await) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            found => found.map(Some),
        };
        let object = if key.is_root() { None } else { head(key.clone())? };
        if let Some(object) = object.as_ref().filter(|object| object.size > 0) {
            return Ok(Some(file_status(object)));
        }
        let first = self.list(&key, PaginatedListOptions { max_keys: Some(1), ..Default::default() })?;
        let is_folder = key.is_root() || !first.objects.is_empty();
        Ok(if is_folder { Some(FOLDER) } else { object.as_ref().map(file_status) })
    }

    fn access(&self, _: &Path) -> io::Result<Access> {
        Ok(Access { mode: 0o666, owner: String::new(), group: String::new(), copies: 1 })
    }

    fn children(&self, folder: &Path) -> io::Result<Listing> {
        let folder = key(folder)?;
        let ListResult { common_prefixes, objects } =
            self.list(&folder, PaginatedListOptions { delimiter: Some("/".into()), ..Default::default() })?;
        let is_mark = |object: &&ObjectMeta| {
            let name = &object.location;
            object.size == 0
                && (*name == folder
                    || name.as_ref().ends_with(OLD_FOLDER_MARK)
                    || common_prefixes.contains(name))
        };
        let files = objects.iter().filter(|object| !is_mark(object)).map(listed);
        Ok(common_prefixes.iter().map(|key| (path(key), FOLDER)).chain(files).collect())
    }

    /// One listing, however deep. An empty object has no rows, and may be a folder's mark.
    fn visible_files(&self, folder: &Path) -> io::Result<Listing> {
        let mut files: Listing = self.objects_under(&key(folder)?)?.iter().map(listed).collect();
        check_finished(files.iter().map(|(path, _)| &**path))?;
        files.retain(|(path, status)| {
            status.size > 0 && !path.ancestors().take_while(|above| *above != folder).any(is_hidden)
        });
        Ok(files)
    }

    fn open(&self, file: &InputFile) -> io::Result<OpenFile> {
        let (store, key, version) = (self.store.clone(), key(&file.path.path)?, file.version.clone());
        let fetch = move |range: Range<u64>| {
            let options = GetOptions::new().with_range(Some(range)).with_if_match(version.as_deref());
            let (store, key) = (store.clone(), key.clone());
            let pieces =
                async move { store.get_opts(&key, options).await?.into_stream().try_collect().await };
            pieces.map(|pieces| pieces.map_err(explained)).boxed()
        };
        Ok(OpenFile::remote(Arc::new(fetch), file.size))
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn NewFile>> {
        let uploads = self.held.clone().unwrap_or_else(|| Uploads::new(self.store.clone()));
        Ok(Box::new(Spool::new(uploads.begin(key(path)?, self.held.is_none()), self.spool_folder.clone())))
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        match self.status(path)? {
            // A mark would be seen before the commit.
            _ if self.held.is_some() => Ok(()),
            Some(status) if status.is_folder => Ok(()),
            Some(_) => Err(ErrorKind::AlreadyExists.into()),
            None => self.put_empty(folder_mark(key(path)?)),
        }
    }

    fn remove(&self, path: &Path, status: &Status) -> io::Result<()> {
        let keys = match status.is_folder {
            true => self
                .objects_under(&key(path)?)?
                .into_iter()
                .flat_map(stored_keys)
                .chain(marks(path)?)
                .collect(),
            false => vec![key(path)?],
        };
        self.delete(keys).and_then(|()| self.keep_parent(path))
    }

    fn remove_only(&self, top: &Path, files: &[PathBuf], folders: &[PathBuf]) -> io::Result<()> {
        let mut keys = files.iter().map(|file| key(file)).collect::<io::Result<Vec<_>>>()?;
        for folder in folders {
            keys.extend(marks(folder)?);
        }
        self.delete(keys).and_then(|()| self.keep_parent(top))
    }

    fn copy(&self, from: &InputFile, to: &Path) -> io::Result<bool> {
        let (fits, from, to) = (from.size <= COPY_LIMIT, key(&from.path.path)?, key(to)?);
        if fits {
            self.ask(async move |store| store.copy(&from, &to).await)?;
        }
        Ok(fits)
    }
}

const FOLDER: Status =
    Status { is_folder: true, is_link: false, size: 0, modified: SystemTime::UNIX_EPOCH, version: None };

fn file_status(object: &ObjectMeta) -> Status {
    let (modified, version) = (object.last_modified.into(), object.e_tag.as_deref().map(Into::into));
    Status { is_folder: false, is_link: false, size: object.size, modified, version }
}

fn listed(object: &ObjectMeta) -> (PathBuf, Status) {
    (path(&object.location), file_status(object))
}

fn key(path: &Path) -> io::Result<Key> {
    Key::parse(path.to_string_lossy()).map_err(|_| io::Error::other("its name has a control character"))
}

fn path(key: &Key) -> PathBuf {
    Path::new("/").join(key.as_ref())
}

/// Joining an empty name is the library's one way to a key that ends in a slash.
fn folder_mark(folder: Key) -> Key {
    folder.join("")
}

fn marks(folder: &Path) -> io::Result<[Key; 2]> {
    let old = Key::parse(format!("{}{OLD_FOLDER_MARK}", key(folder)?)).map_err(io::Error::other)?;
    Ok([folder_mark(key(folder)?), old])
}

/// A listing drops the slash of a folder's mark, so an empty object may have either key.
fn stored_keys(object: ObjectMeta) -> impl Iterator<Item = Key> {
    (object.size == 0).then(|| folder_mark(object.location.clone())).into_iter().chain([object.location])
}
