//! The commit of an output where nothing can be renamed.
//!
//! Its files are uploads that stay incomplete, and so unseen, while the job runs. The commit claims the folder with
//! an object that only one run can create, checks that the folder is still empty, completes the uploads, writes
//! `_SUCCESS` and drops the claim. LOAD refuses a folder with a claim and no `_SUCCESS`, so a run that is killed
//! in those moments passes no half of its rows on.

use std::collections::HashSet;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use object_store::path::Path as Key;
use object_store::{ObjectStoreExt, PutMode};

use super::upload::Uploads;
use super::{Bucket, key, stored_keys};
use crate::files::commit::SUCCESS;
use crate::files::location::Location;

const CLAIM: &str = "_pigiron_committing";

pub struct HeldOutput {
    bucket: Bucket,
    uploads: Arc<Uploads>,
    path: PathBuf,
}

impl HeldOutput {
    pub fn new(bucket: &Bucket, path: &Path) -> HeldOutput {
        let uploads = Uploads::new(bucket.store.clone());
        HeldOutput {
            bucket: Bucket { held: Some(uploads.clone()), ..bucket.clone() },
            uploads,
            path: path.to_owned(),
        }
    }

    /// What is created here appears at the commit.
    pub fn folder(&self) -> Location {
        Location { system: Arc::new(self.bucket.clone()), path: self.path.clone() }
    }

    /// Fails with `AlreadyExists` if another run came first.
    pub fn commit(&self, overwrite: bool) -> io::Result<()> {
        let folder = key(&self.path)?;
        let (claim, success) = (folder.clone().join(CLAIM), folder.clone().join(SUCCESS));
        self.uploads.wait_for_parts()?;
        self.claim(&claim)?;
        let release = || self.bucket.delete(vec![claim.clone()]);

        let new: HashSet<Key> = self.uploads.keys().into_iter().collect();
        let old = self.bucket.objects_under(&folder).and_then(|mut old| {
            old.retain(|object| object.location != claim);
            if overwrite || old.is_empty() { Ok(old) } else { Err(ErrorKind::AlreadyExists.into()) }
        });
        let old = old.inspect_err(|_| drop(release()))?;
        let publish = || {
            if overwrite {
                self.bucket.delete(vec![success.clone(), folder.clone()])?;
            }
            self.uploads.complete()?;
            let outdated = old.iter().filter(|object| !new.contains(&object.location)).cloned();
            self.bucket.delete(outdated.flat_map(stored_keys).collect())?;
            self.bucket.put_empty(success.clone())
        };
        match publish() {
            // The claim is harmless beside `_SUCCESS`.
            Ok(()) => release().or(Ok(())),
            // Old and new files are mixed now, and the claim must stay to say so.
            Err(error) if !old.is_empty() => Err(error),
            Err(error) => {
                let _ =
                    self.bucket.delete(new.into_iter().chain([success]).collect()).and_then(|()| release());
                Err(error)
            }
        }
    }

    /// A request whose answer was lost is repeated and then finds its own object, so each claim has a mark.
    fn claim(&self, claim: &Key) -> io::Result<()> {
        let (claim, mark) = (claim.clone(), format!("{:032x}", fastrand::u128(..)));
        let is_ours = self.bucket.ask(async move |store| {
            match store.put_opts(&claim, mark.clone().into(), PutMode::Create.into()).await {
                Err(object_store::Error::AlreadyExists { .. }) => match store.get(&claim).await {
                    Err(object_store::Error::NotFound { .. }) => Ok(false),
                    found => Ok(found?.bytes().await? == mark),
                },
                put => put.map(|_| true),
            }
        })?;
        is_ours.then_some(()).ok_or(ErrorKind::AlreadyExists.into())
    }
}

impl Drop for HeldOutput {
    fn drop(&mut self) {
        self.uploads.abort();
    }
}

/// Refuses a listing that holds a part of some output.
pub fn check_finished<'a>(listing: impl Iterator<Item = &'a Path> + Clone) -> io::Result<()> {
    let holds = |wanted: PathBuf| listing.clone().any(|path| *path == wanted);
    let mut claims = listing.clone().filter(|path| path.ends_with(CLAIM));
    match claims.find(|claim| !holds(claim.with_file_name(SUCCESS))).and_then(Path::parent) {
        Some(folder) => Err(io::Error::other(format!(
            "the STORE into {} has not finished; if it was killed, remove that folder and run it again",
            folder.display()
        ))),
        None => Ok(()),
    }
}
