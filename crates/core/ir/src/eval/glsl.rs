//! The instructions of `GLSL.std.450` that work on each component alone.

use scoria_spirv::GlslStd450 as G;

use super::Scalar;

/// Evaluates `inst`, whose first argument and result have type `ty`. Arguments that it does not take
/// are ignored, and `Ldexp`'s exponent comes sign-extended. Other instructions give `None`.
#[inline(always)]
pub fn glsl(inst: G, ty: Scalar, [a, b, c]: [u64; 3]) -> Option<u64> {
    let signed = |bits: u64| ty.sign_extend(bits);
    let highest_bit = |bits: u64| bits.checked_ilog2().map_or(u64::MAX, u64::from);
    let bits = match inst {
        G::SAbs => signed(a).unsigned_abs(),
        G::SSign => signed(a).signum() as u64,
        G::UMin => a.min(b),
        G::UMax => a.max(b),
        G::UClamp => a.max(b).min(c),
        G::SMin => signed(a).min(signed(b)) as u64,
        G::SMax => signed(a).max(signed(b)) as u64,
        G::SClamp => signed(a).max(signed(b)).min(signed(c)) as u64,
        G::FindILsb if a == 0 => u64::MAX,
        G::FindILsb => a.trailing_zeros().into(),
        G::FindUMsb => highest_bit(a),
        G::FindSMsb => highest_bit((signed(a) ^ signed(a) >> 63) as u64),
        G::Ldexp => ty.encode(libm::scalbn(ty.decode(a), (b as i64).clamp(-4096, 4096) as i32)),
        // Going through `f64` would round twice.
        G::Fma if ty == Scalar::F32 => {
            let [a, b, c] = [a, b, c].map(|bits| f32::from_bits(bits as u32));
            ty.encode(libm::fmaf(a, b, c).into())
        }
        _ => ty.encode(on_floats(inst, ty.decode(a), ty.decode(b), ty.decode(c))?),
    };
    Some(ty.truncate(bits))
}

#[inline(always)]
fn on_floats(inst: G, x: f64, y: f64, z: f64) -> Option<f64> {
    // Unlike `f64::min`, these fix the result for zeros of both signs.
    let min = |x: f64, y: f64| if y < x || x.is_nan() { y } else { x };
    let max = |x: f64, y: f64| if x < y || x.is_nan() { y } else { x };
    Some(match inst {
        // `Round` may go either way at a half. GPUs round to even.
        G::Round | G::RoundEven => x.round_ties_even(),
        G::Trunc => x.trunc(),
        G::Floor => x.floor(),
        G::Ceil => x.ceil(),
        G::Fract => x - x.floor(),
        G::FAbs => x.abs(),
        G::FSign if x == 0.0 || x.is_nan() => 0.0,
        G::FSign => x.signum(),
        G::Radians => x * (std::f64::consts::PI / 180.0),
        G::Degrees => x * (180.0 / std::f64::consts::PI),
        G::Sin => libm::sin(x),
        G::Cos => libm::cos(x),
        G::Tan => libm::tan(x),
        G::Asin => libm::asin(x),
        G::Acos => libm::acos(x),
        G::Atan => libm::atan(x),
        G::Sinh => libm::sinh(x),
        G::Cosh => libm::cosh(x),
        G::Tanh => libm::tanh(x),
        G::Asinh => libm::asinh(x),
        G::Acosh => libm::acosh(x),
        G::Atanh => libm::atanh(x),
        G::Atan2 => libm::atan2(x, y),
        G::Pow => libm::pow(x, y),
        G::Exp => libm::exp(x),
        G::Log => libm::log(x),
        G::Exp2 => libm::exp2(x),
        G::Log2 => libm::log2(x),
        G::Sqrt => x.sqrt(),
        G::InverseSqrt => 1.0 / x.sqrt(),
        G::FMin | G::NMin => min(x, y),
        G::FMax | G::NMax => max(x, y),
        G::FClamp | G::NClamp => min(max(x, y), z),
        G::FMix => x * (1.0 - z) + y * z,
        G::Step => f64::from(u8::from(y >= x || y.is_nan() || x.is_nan())),
        G::SmoothStep => {
            let t = min(max((z - x) / (y - x), 0.0), 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        G::Fma => libm::fma(x, y, z),
        _ => return None,
    })
}
