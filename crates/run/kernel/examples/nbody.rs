//! Moves bodies one step under each other's gravity. The host and the kernel call the same methods.

use scoria_kernel::{Device, Element, Invocation, Result, Vec3, device, kernel, shared, vec3};

const GROUP: usize = 64;

/// Keeps the force between two close bodies finite.
const SOFTENING: f32 = 0.01;

#[derive(Clone, Copy, Debug, Default, Element)]
#[repr(C)]
struct Body {
    position: Vec3,
    mass: f32,
    velocity: Vec3,
}

#[device]
impl Body {
    fn acceleration_towards(&self, other: &Self) -> Vec3 {
        let offset = other.position - self.position;
        let squared = offset.length_squared() + SOFTENING;
        offset * (other.mass / (squared * squared.sqrt()))
    }

    fn moved(self, acceleration: Vec3, seconds: f32) -> Self {
        let velocity = self.velocity + acceleration * seconds;
        Self { position: self.position + velocity * seconds, velocity, ..self }
    }
}

/// A workgroup reads the bodies a tile at a time.
#[kernel(workgroup = GROUP, fast_math)]
fn step(at: Invocation, bodies: &[Body], seconds: f32, next: &mut [Body]) {
    let mut tile = shared::<[Body; GROUP]>();
    let own = bodies[at.index()];
    let mut acceleration = Vec3::ZERO;
    for start in (0..bodies.len()).step_by(GROUP) {
        let count = GROUP.min(bodies.len() - start);
        if at.local_index() < count {
            tile[at.local_index()] = bodies[start + at.local_index()];
        }
        at.barrier();
        for other in &tile[..count] {
            acceleration += own.acceleration_towards(other);
        }
        at.barrier();
    }
    next[at.index()] = own.moved(acceleration, seconds);
}

pub(crate) fn run(device: &Device) -> Result<()> {
    let body = |angle: f32| Body {
        position: vec3(angle.cos(), angle.sin(), (angle * 0.3).sin()) * angle.sqrt(),
        mass: 1.0 + angle % 2.0,
        velocity: vec3(-angle.sin(), angle.cos(), 0.0),
    };
    let bodies: Vec<Body> = (0..150).map(|index| body(index as f32)).collect();
    let (mut next, seconds) = (vec![Body::default(); bodies.len()], 0.01);
    let timings = step::launch(device, bodies.len(), &bodies, seconds, &mut next)?;

    for (body, found) in bodies.iter().zip(next) {
        let acceleration = bodies.iter().fold(Vec3::ZERO, |sum, other| sum + body.acceleration_towards(other));
        let expected = body.moved(acceleration, seconds);
        // A GPU's division and square root may be off in their last bits.
        let error = found.position.distance(expected.position) + found.velocity.distance(expected.velocity);
        assert!(error < 1e-5, "{found:?} differs from plain Rust's {expected:?}");
    }
    println!("moved {} bodies on {device}: {timings}", bodies.len());
    Ok(())
}

fn main() -> Result<()> {
    run(&Device::best())
}
