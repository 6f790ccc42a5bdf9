//! A framework's backend trait, implemented on isokern with the framework's own threads.

use isokern::{BinaryOp, Context, ContextOptions, Isa, Result, Tasks, UnaryOp, View, ViewMut};
use std::thread;

/// The framework's tensor.
#[derive(Debug, PartialEq)]
struct Tensor {
    data: Vec<f32>,
    shape: Vec<usize>,
}

/// What the framework asks of a backend.
trait Backend {
    fn matmul(&self, a: &Tensor, b: &Tensor) -> Result<Tensor>;
    fn add(&self, a: &Tensor, b: &Tensor) -> Result<Tensor>;
    fn gelu(&self, x: &Tensor) -> Result<Tensor>;
}

impl Tensor {
    fn view(&self) -> Result<View<'_>> {
        View::new(&self.data, &self.shape)
    }

    /// Safety: `op` writes all of its output, and reads none of it.
    unsafe fn computed(shape: Vec<usize>, op: impl FnOnce(&ViewMut) -> Result) -> Result<Self> {
        let len = shape.iter().product();
        let mut data = Vec::with_capacity(len);
        // Safety: as the caller promised.
        unsafe {
            op(&ViewMut::uninit(&mut data.spare_capacity_mut()[..len], &shape)?)?;
            data.set_len(len);
        }
        Ok(Self { data, shape })
    }
}

struct Isokern(Context);

/// A real framework would hand `tasks.work()` to the pool that it already has.
fn on_scoped_threads(tasks: &Tasks) {
    thread::scope(|scope| {
        for _ in 1..tasks.count() {
            scope.spawn(|| tasks.work());
        }
        tasks.work();
    });
}

impl Isokern {
    fn new(isa: Isa, threads: u16) -> Result<Self> {
        let options = ContextOptions::default().isa(isa).threads(threads);
        options.parallel_for(on_scoped_threads).build().map(Self)
    }

    fn normal(&self, shape: &[usize], seed: u64) -> Result<Tensor> {
        let key = isokern::random_key(seed);
        let key = View::new(&key, &[2])?;
        unsafe { Tensor::computed(shape.into(), |out| self.0.random_normal(out, &key, 0.0, 1.0)) }
    }
}

impl Backend for Isokern {
    fn matmul(&self, a: &Tensor, b: &Tensor) -> Result<Tensor> {
        let (a, b) = (a.view()?, b.view()?);
        let shape = isokern::matmul_shape(&a, &b)?;
        unsafe { Tensor::computed(shape, |out| self.0.matmul(out, &a, &b)) }
    }

    fn add(&self, a: &Tensor, b: &Tensor) -> Result<Tensor> {
        let (a, b) = (a.view()?, b.view()?);
        let shape = isokern::broadcast_shape(&[a.clone(), b.clone()])?;
        unsafe { Tensor::computed(shape, |out| self.0.binary(BinaryOp::Add, out, &a, &b)) }
    }

    fn gelu(&self, x: &Tensor) -> Result<Tensor> {
        let x = x.view()?;
        unsafe { Tensor::computed(x.shape(), |out| self.0.unary(UnaryOp::Gelu, out, &x)) }
    }
}

/// Framework code, which knows nothing of isokern.
fn layer(backend: &dyn Backend, x: &Tensor, weights: &Tensor, bias: &Tensor) -> Result<Tensor> {
    backend.gelu(&backend.add(&backend.matmul(x, weights)?, bias)?)
}

fn main() -> Result {
    let (fast, reference) = (Isokern::new(Isa::Auto, 4)?, Isokern::new(Isa::Scalar, 1)?);
    let x = fast.normal(&[128, 600], 1)?;
    let weights = fast.normal(&[600, 512], 2)?;
    let bias = fast.normal(&[512], 3)?;

    let y = layer(&fast, &x, &weights, &bias)?;
    assert!(y == layer(&reference, &x, &weights, &bias)?);
    println!("{:?} on four threads equals the scalar reference on one", y.shape);
    println!("{}", fast.matmul(&x, &x).unwrap_err());
    Ok(())
}

#[test]
fn runs() -> Result {
    main()
}
