//! Maps large arrays straight from the system, so that they go back to it when they are freed.
//!
//! glibc comes to keep arrays of up to 32 MB on the heap of the thread that made them. Once freed,
//! they are of no use to the other threads, and Maya would hold them for as long as it runs.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ptr;

const LARGE: usize = 256 << 10;
/// A mapping is aligned to at least this.
const PAGE: usize = 4096;

struct LargeArraysMapped;

#[global_allocator]
static ALLOCATOR: LargeArraysMapped = LargeArraysMapped;

fn is_mapped(size: usize, layout: Layout) -> bool {
    size >= LARGE && layout.align() <= PAGE
}

fn or_null(mapping: *mut libc::c_void) -> *mut u8 {
    if mapping == libc::MAP_FAILED { ptr::null_mut() } else { mapping.cast() }
}

// SAFETY: a block's layout alone says where it came from, and it goes back to the same place.
unsafe impl GlobalAlloc for LargeArraysMapped {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if !is_mapped(layout.size(), layout) {
            return unsafe { System.alloc(layout) };
        }
        let (access, kind) =
            (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
        or_null(unsafe { libc::mmap(ptr::null_mut(), layout.size(), access, kind, -1, 0) })
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        match is_mapped(layout.size(), layout) {
            true => unsafe { self.alloc(layout) },
            false => unsafe { System.alloc_zeroed(layout) },
        }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        match is_mapped(layout.size(), layout) {
            true => _ = unsafe { libc::munmap(block.cast(), layout.size()) },
            false => unsafe { System.dealloc(block, layout) },
        }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        match (is_mapped(layout.size(), layout), is_mapped(size, layout)) {
            (false, false) => unsafe { System.realloc(block, layout, size) },
            (true, true) => or_null(unsafe {
                libc::mremap(block.cast(), layout.size(), size, libc::MREMAP_MAYMOVE)
            }),
            _ => unsafe {
                let moved = self.alloc(Layout::from_size_align_unchecked(size, layout.align()));
                if !moved.is_null() {
                    ptr::copy_nonoverlapping(block, moved, layout.size().min(size));
                    self.dealloc(block, layout);
                }
                moved
            },
        }
    }
}
