//! Many small calls to a remote file system, made together.

use parking_lot::Mutex;

/// How many small requests are on their way together.
pub const AT_ONCE: usize = 32;

/// The results in order. With `is_remote` the calls, which then mostly wait, overlap.
pub fn each<T: Send, R: Send, E: Send>(
    is_remote: bool,
    items: Vec<T>,
    call: impl Fn(T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    if !is_remote || items.len() < 2 {
        return items.into_iter().map(call).collect();
    }
    let threads = items.len().min(AT_ONCE);
    let (waiting, results) = (Mutex::new(items.into_iter().enumerate()), Mutex::new(Vec::new()));
    let work = || {
        while let Some((at, item)) = { waiting.lock().next() } {
            let result = call(item);
            if result.is_err() {
                waiting.lock().by_ref().for_each(drop);
            }
            results.lock().push((at, result));
        }
    };
    std::thread::scope(|scope| {
        // Where no thread can be had, this one does it all.
        (1..threads).for_each(|_| drop(std::thread::Builder::new().spawn_scoped(scope, work)));
        work();
    });
    let mut results = results.into_inner();
    results.sort_by_key(|(at, _)| *at);
    results.into_iter().map(|(_, result)| result).collect()
}
