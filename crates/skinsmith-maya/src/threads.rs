//! The plug-in's own thread pool. Rayon's global pool never stops, so its threads would still be
//! running the library's code after Maya had unloaded it.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, JoinHandle};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Result;

type Running = (Arc<ThreadPool>, Vec<JoinHandle<()>>);

static POOL: Mutex<Option<Running>> = Mutex::new(None);

/// Starts the threads on first use.
pub fn pool() -> Result<Arc<ThreadPool>> {
    let mut running = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((pool, _)) = &*running {
        return Ok(pool.clone());
    }
    let mut threads = Vec::new();
    let spawn = |worker: rayon::ThreadBuilder| {
        threads.push(thread::Builder::new().name("skinsmith".into()).spawn(|| worker.run())?);
        Ok(())
    };
    let pool = Arc::new(ThreadPoolBuilder::new().spawn_handler(spawn).build()?);
    *running = Some((pool.clone(), threads));
    Ok(pool)
}

/// Returns once every thread has ended. No command may be running.
pub fn stop_threads() {
    if let Some((pool, threads)) = POOL.lock().unwrap_or_else(PoisonError::into_inner).take() {
        drop(pool);
        for thread in threads {
            // A worker that panicked has ended too.
            thread.join().ok();
        }
    }
}
