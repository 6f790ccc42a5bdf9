//! A `parallel_for` closure runs in the middle of a call, and cannot use that to break it.

use isokern::*;
use std::cell::RefCell;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::Arc;
use std::{env, os::unix::process::ExitStatusExt, rc::Rc, thread};

const N: usize = 1 << 20;

type Hook = Box<dyn Fn()>;
thread_local!(static HOOK: RefCell<Option<Hook>> = RefCell::default());

fn leaked<T: Element + 'static>(value: T, shape: &[usize]) -> Rc<ViewMut<'static>> {
    Rc::new(ViewMut::new(vec![value; shape.iter().product()].leak(), shape).unwrap())
}

/// Runs `inner` after each parallel step of `outer`, and returns its last result.
fn during<T: 'static>(
    outer: impl FnOnce(&Context) -> Result,
    inner: impl Fn() -> T + 'static,
) -> T {
    let result = Rc::new(RefCell::new(None));
    let slot = result.clone();
    HOOK.set(Some(Box::new(move || *slot.borrow_mut() = Some(inner()))));
    let host = |tasks: &Tasks| {
        tasks.work();
        let hook = HOOK.take().unwrap();
        hook();
        HOOK.set(Some(hook));
    };
    outer(&ContextOptions::default().threads(2).parallel_for(host).build().unwrap()).unwrap();
    result.take().expect("the call is large enough to use the closure")
}

fn fill<T: Element>(out: &ViewMut, value: T) -> Result {
    Context::default().fill(out, &View::scalar(&value))
}

#[track_caller]
fn assert_in_use(result: Result) {
    let error = result.unwrap_err();
    assert_eq!(error.kind, ErrorKind::InvalidArgument);
    assert!(error.message.contains("is still running"), "{error}");
}

#[test]
fn indices_cannot_change_after_their_check() {
    let (index, out) = (leaked(0i64, &[N]), leaked(0f32, &[N]));
    let x = View::new(&[7f32, 8.0], &[2]).unwrap();
    let same = index.clone();
    let gather = |ctx: &Context| ctx.gather(&out, &x, &index, 0, IndexFlags::NONE);
    assert_in_use(during(gather, move || fill(&same, 1i64 << 40)));
    fill(&index, 1i64).unwrap();
}

#[test]
fn no_op_writes_an_input_or_touches_an_output() {
    type Op = fn(&Context, &ViewMut, &View) -> Result;
    let ops: [Op; 8] = [
        |ctx, out, x| ctx.unary(UnaryOp::Exp, out, x),
        |ctx, out, x| ctx.concatenate(out, std::slice::from_ref(x), 0),
        |ctx, out, x| ctx.slice_update(out, x, &[]),
        |ctx, out, x| ctx.transpose(out, x, &[1, 0]),
        |ctx, out, x| ctx.broadcast_in_dim(out, x, &[0, 1]),
        |ctx, out, x| ctx.reduce(ReduceOp::Sum, out, x, &[], ReduceFlags::NONE),
        |ctx, out, x| ctx.matmul(out, x, x),
        |ctx, out, x| {
            let (a, b) = (leaked(1f32, &[1024, 1]), leaked(1f32, &[1, 1024]));
            ctx.addmm(out, &a, &b, Some(x), None, None, MatmulFlags::NONE)
        },
    ];
    let [out, x, other] = [(); 3].map(|()| leaked(0f32, &[1024, 1024]));
    for op in ops {
        let (same_out, same_x, other) = (out.clone(), x.clone(), other.clone());
        let inner = move || {
            let ctx = Context::default();
            let refused = [(&same_x, &other), (&same_out, &other), (&other, &same_out)];
            (refused.map(|(to, from)| op(&ctx, to, from)), op(&ctx, &other, &same_x))
        };
        let (refused, reading_an_input) = during(|ctx| op(ctx, &out, &x), inner);
        refused.into_iter().for_each(assert_in_use);
        reading_an_input.unwrap();
    }
}

#[test]
fn an_operand_is_guarded_to_its_ends_and_no_further() {
    let all = leaked(0f32, &[N + 2]);
    let part = |start, stop, step| all.slice_mut(&[Slice { start, stop, step }]).unwrap();
    let last = N as i64;
    let reversed = part(last, 0, -1);
    let elements = [0, 1, last, last + 1].map(|i| part(i, i + 1, 1));
    let empty = part(5, 5, 1);
    let inner =
        move || (elements.each_ref().map(|x| fill(x, 1f32).is_ok()), fill(&empty, 1f32).is_ok());
    let allowed = during(|ctx| ctx.unary(UnaryOp::Exp, &reversed, &reversed), inner);
    assert_eq!(allowed, ([true, false, false, true], true));
}

#[test]
fn every_enclosing_call_is_guarded() {
    let (x, y) = (leaked(0f32, &[N]), leaked(0f32, &[N]));
    let second = x.clone();
    let inner = move || {
        let first = second.clone();
        let deep = during(|ctx| ctx.unary(UnaryOp::Exp, &y, &y), move || fill(&first, 1f32));
        [deep, fill(&second, 1f32)]
    };
    during(|ctx| ctx.unary(UnaryOp::Exp, &x, &x), inner).into_iter().for_each(assert_in_use);
}

#[test]
fn each_task_runs_once_however_often_the_host_works() -> Result {
    let calls = Arc::new(AtomicUsize::new(0));
    let counter = calls.clone();
    let eager_host = move |tasks: &Tasks| {
        counter.fetch_add(1, Ordering::Relaxed);
        thread::scope(|scope| (0..8).for_each(|_| _ = scope.spawn(|| tasks.work())));
        tasks.work();
    };
    let ctx = ContextOptions::default().threads(4).parallel_for(eager_host).build()?;
    let mut data = vec![0; N];
    let x = ViewMut::new(&mut data, &[N])?;
    ctx.binary(BinaryOp::Add, &x, &x, &View::scalar(&1))?;
    assert!(calls.load(Ordering::Relaxed) > 0 && data.iter().all(|&y| y == 1));
    Ok(())
}

#[test]
fn a_panic_in_the_closure_does_not_unwind_through_the_call() {
    if env::var_os("IN_CHILD").is_some() {
        let x = leaked(0f32, &[N]);
        during(|ctx| ctx.unary(UnaryOp::Exp, &x, &x), || panic!());
    }
    let mut child = Command::new(env::current_exe().unwrap());
    let output = child.arg("a_panic_in_the_closure").env("IN_CHILD", "1").output().unwrap();
    const SIGABRT: i32 = 6;
    assert_eq!(output.status.signal(), Some(SIGABRT));
}
