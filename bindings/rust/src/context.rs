use crate::running::{self, Access};
use crate::{sys, Result};
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::Arc;

c_enum! {
    /// An instruction set. All give the same bits.
    Isa {
        Auto = IK_ISA_AUTO,
        Scalar = IK_ISA_SCALAR,
        Avx2 = IK_ISA_AVX2,
        Avx512 = IK_ISA_AVX512,
        Neon = IK_ISA_NEON,
    }
}

impl Isa {
    /// Whether this CPU and this build can run it.
    pub fn is_supported(self) -> bool {
        // Safety: it takes any number.
        unsafe { sys::ik_isa_supported(self as u32) }
    }
}

c_enum! {
    /// What serves matmul and convolution. `Reproducible` gives the scalar reference's bits, and so
    /// does `Auto` unless `ISOKERN_REPRODUCIBLE=0`. `Fastest` uses oneDNN where that is faster, and
    /// `OneDnn` uses it or fails.
    Engine {
        Auto = IK_ENGINE_AUTO,
        Reproducible = IK_ENGINE_REPRODUCIBLE,
        OneDnn = IK_ENGINE_ONEDNN,
        Fastest = IK_ENGINE_FASTEST,
    }
}

/// The pieces of one parallel step.
pub struct Tasks {
    count: usize,
    next: AtomicUsize,
    task: sys::ik_task_fn,
    task_data: *mut c_void,
}

// Safety: the library's tasks may run on any threads, and `next` hands each out once.
unsafe impl Sync for Tasks {}

impl Tasks {
    /// How many threads could work at once.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Runs tasks until none is left to start. Call it from as many threads as are free.
    pub fn work(&self) {
        let task = self.task.expect("the library passes a task");
        loop {
            let index = self.next.fetch_add(1, Ordering::Relaxed);
            if index >= self.count {
                return;
            }
            // Safety: the index is in range and new, and the call that owns the data is waiting.
            unsafe { task(self.task_data, index as i32) }
        }
    }
}

type ParallelFor = Box<dyn Fn(&Tasks) + Send + Sync>;

unsafe extern "C" fn run_on_host(
    host: *mut c_void,
    count: i32,
    task: sys::ik_task_fn,
    task_data: *mut c_void,
) {
    let (count, next) = (count as usize, AtomicUsize::new(0));
    let tasks = Tasks { count, next, task, task_data };
    // Safety: the context keeps its ParallelFor alive and in place.
    let host = unsafe { &*host.cast::<ParallelFor>() };
    host(&tasks);
    tasks.work();
}

/// Builds a [`Context`]. An option that is left alone takes the value of its `ISOKERN_*` variable.
/// Without those, the defaults are the best ISA, the scalar reference's bits, and the library's own
/// threads on every CPU that the process may use.
pub struct ContextOptions {
    isa: Isa,
    engine: Engine,
    threads: u16,
    parallel_for: Option<ParallelFor>,
}

impl Default for ContextOptions {
    fn default() -> Self {
        Self { isa: Isa::Auto, engine: Engine::Auto, threads: 0, parallel_for: None }
    }
}

impl ContextOptions {
    /// Pins the instruction set.
    pub fn isa(self, isa: Isa) -> Self {
        Self { isa, ..self }
    }

    /// Chooses the engine.
    pub fn engine(self, engine: Engine) -> Self {
        Self { engine, ..self }
    }

    /// Limits the threads.
    pub fn threads(self, threads: u16) -> Self {
        Self { threads, ..self }
    }

    /// Runs parallel work on the host's threads. `run` calls [`Tasks::work`] on some of them and
    /// waits. Whatever it leaves undone runs on the calling thread. A panic in it aborts.
    ///
    /// `run` may call ops. One that would write an operand of the call in progress, or read its
    /// output, fails with [`InvalidArgument`](crate::ErrorKind::InvalidArgument).
    ///
    /// The tasks cannot be kept for later:
    ///
    /// ```compile_fail,E0521
    /// isokern::ContextOptions::default().parallel_for(|tasks| {
    ///     std::thread::spawn(move || tasks.work());
    /// });
    /// ```
    pub fn parallel_for(self, run: impl Fn(&Tasks) + Send + Sync + 'static) -> Self {
        Self { parallel_for: Some(Box::new(run)), ..self }
    }

    /// `ik_context_create`
    pub fn build(self) -> Result<Context> {
        let host = self.parallel_for.map(Arc::new);
        let mut options = sys::ik_context_options {
            size: size_of::<sys::ik_context_options>(),
            isa: self.isa as u32,
            engine: self.engine as u32,
            threads: self.threads.into(),
            ..Default::default()
        };
        if let Some(host) = &host {
            options.parallel_for = Some(run_on_host);
            options.parallel_for_data = Arc::as_ptr(host).cast_mut().cast();
        }
        let mut raw = ptr::null_mut();
        call!(ik_context_create(&mut raw, &options))?;
        Ok(Context { raw, host })
    }
}

/// Runs ops. The default is the process's context; [`ContextOptions`] builds others.
pub struct Context {
    raw: *mut sys::ik_context,
    host: Option<Arc<ParallelFor>>,
}

// Safety: a context never changes, and any number of threads may share one.
unsafe impl Send for Context {}
unsafe impl Sync for Context {}

impl Context {
    /// The only way to the C context, so that no op can skip the check of its operands.
    #[inline(always)]
    pub(crate) fn run<'a, const N: usize>(
        &self,
        function: &'static str,
        accesses: impl Fn() -> [Access<'a>; N],
        op: impl FnOnce(*const sys::ik_context) -> Result,
    ) -> Result {
        running::run(function, accesses, self.host.is_some(), || op(self.raw))
    }
}

impl Default for Context {
    #[inline]
    fn default() -> Self {
        Self { raw: ptr::null_mut(), host: None }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // Safety: nothing borrows the context, and null is ignored.
        unsafe { sys::ik_context_destroy(self.raw) }
    }
}
