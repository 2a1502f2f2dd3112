//! The acceleration of each body towards all the others. A body is its position, and then its mass.

use scoria_kernel::{Invocation, Vec3, Vec4, device, kernel, shared};

use crate::peers::Source;
use crate::{Work, numbers};

const GROUP: usize = 256;

#[device]
fn attract(at: Invocation, bodies: &[Vec4], accelerations: &mut [Vec4]) {
    let mut tile = shared::<[Vec4; GROUP]>();
    let (own, mut sum) = (bodies[at.index()].truncate(), Vec3::<f32>::ZERO);
    for start in (0..bodies.len()).step_by(GROUP) {
        tile[at.local_index()] = bodies[start + at.local_index()];
        at.barrier();
        for &other in tile.iter() {
            let offset = other.truncate() - own;
            let nearness = 1.0 / (offset.length_squared() + 0.01).sqrt();
            sum += offset * (other.w * nearness * nearness * nearness);
        }
        at.barrier();
    }
    accelerations[at.index()] = sum.extend(0.0);
}

#[kernel(workgroup = GROUP, fast_math, unchecked)]
pub(crate) unsafe fn unchecked(at: Invocation, bodies: &[Vec4], accelerations: &mut [Vec4]) {
    attract(at, bodies, accelerations);
}

#[kernel(workgroup = GROUP, fast_math)]
fn checked(at: Invocation, bodies: &[Vec4], accelerations: &mut [Vec4]) {
    attract(at, bodies, accelerations);
}

pub(crate) fn work(count: usize) -> Work<Vec4> {
    Work {
        name: format!("N-body step of {count}"),
        peer: Source {
            glsl: include_str!("nbody.comp"),
            opencl: include_str!("nbody.cl"),
            defines: vec![("GROUP", GROUP)],
            workgroup: [GROUP, 1, 1],
            groups: [count / GROUP, 1, 1],
        },
        size: count,
        inputs: vec![bytemuck::cast_slice(&numbers(4 * count, 1)).to_vec()],
        output_length: count,
        // SAFETY: each buffer has `count` elements, which is whole tiles.
        unchecked: |on, count, all, out| unsafe { unchecked::launch(on, count, &all[0], out) },
        checked: |on, count, all, out| checked::launch(on, count, &all[0], out),
    }
}
