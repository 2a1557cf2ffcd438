//! Users' loaders and storers reach only local files, so a remote location gets a local one in its place.

use pigiron_storage::{Input, LocalCopies, Location, Result, paths};

pub fn is_needed(Input { base, location }: Input) -> bool {
    paths::entries(location).into_iter().any(|entry| base.resolve(entry).is_ok_and(|path| path.is_remote()))
}

/// It keeps the wildcards, and matches the copies.
pub fn location(Input { base, location }: Input, copies: &LocalCopies) -> Result<String> {
    let local = |entry| {
        Ok(format!("file://{}", Location::local(copies.place_of(&base.resolve(entry)?, base.properties)?)))
    };
    Ok(paths::entries(location).into_iter().map(local).collect::<Result<Vec<_>>>()?.join(","))
}

/// Brings the copies up to date with what the input matches now.
pub fn fetch(Input { base, location }: Input, copies: &LocalCopies) -> Result<()> {
    for entry in paths::entries(location).into_iter().filter(|entry| is_needed(base.input(entry))) {
        let originals = base.matches(entry)?;
        let places =
            originals.iter().map(|original| copies.of(original, base.properties).map(Location::local));
        let places = places.collect::<Result<Vec<_>>>()?;
        let mut matched = base.matches(&self::location(base.input(entry), copies)?)?;
        matched.retain(|copy| !places.contains(&copy.path));
        matched.iter().try_for_each(|copy| copies.discard(copy))?;
    }
    Ok(())
}
