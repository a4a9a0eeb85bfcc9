//! Peak memory, of work in this process and of another process.

use std::alloc::{GlobalAlloc, Layout};
use std::process::{Command, Stdio};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};

use anyhow::{Context, Result};
use memmap2::MmapMut;
use mimalloc::MiMalloc;

/// The command's own allocator, with a count that can be switched on.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;
static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static LIVE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

fn count(bytes: isize) {
    if IS_COUNTING.load(Relaxed) {
        PEAK.fetch_max(LIVE.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    }
}

// SAFETY: every call is passed on unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { MiMalloc.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { MiMalloc.dealloc(pointer, layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { MiMalloc.realloc(pointer, layout, size) }
    }
}

/// The most bytes that `work` holds at once, beyond what was held before.
pub fn of_work(work: impl FnOnce()) -> f64 {
    LIVE.store(0, Relaxed);
    PEAK.store(0, Relaxed);
    IS_COUNTING.store(true, Relaxed);
    work();
    IS_COUNTING.store(false, Relaxed);
    PEAK.load(Relaxed) as f64
}

/// A program's peak resident bytes. GNU time starts it, since a direct child would inherit our own
/// peak.
pub fn of_process(command: &Command) -> Result<f64> {
    let mut timed = Command::new("time");
    timed.args(["--format", "%M"]).arg(command.get_program()).args(command.get_args());
    let output = timed.stdout(Stdio::null()).output().context("GNU time is not installed.")?;
    let printed = String::from_utf8_lossy(&output.stderr);
    Ok(printed.lines().last().unwrap_or_default().parse::<f64>()? * 1024.0)
}

/// Uses and frees more memory than a job with this peak will need, its output included.
///
/// A virtual machine may hand memory that has been free for seconds back to its host. Touching it
/// then costs some 50 times as much, and a long job meets more of it than a short one.
pub fn warm(peak: usize) -> Result<()> {
    let mut memory = MmapMut::map_anon(peak * 3 / 2 + 1)?;
    #[cfg(target_os = "linux")]
    memory.advise(memmap2::Advice::HugePage).ok();
    memory.iter_mut().step_by(4096).for_each(|byte| *byte = 1);
    Ok(())
}
