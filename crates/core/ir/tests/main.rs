//! The evaluator, constant folding, the verifier's refusals and the text form's.

use scoria_ir::eval::{self, Scalar};
use scoria_ir::{Effect, Item, Operands, parse, verify};
use scoria_spirv::Op;

/// Each instruction of `folds.txt`, and what it folds to.
#[test]
fn constants_fold_to_their_known_values() {
    for line in include_str!("folds.txt").lines().filter(|line| !line.is_empty() && !line.starts_with("//")) {
        let (inst, expected) = line.split_once(" => ").unwrap();
        let mut module = parse(&format!("fn @f() -> void {{\n%0: {inst}\nCopyObject {expected}\nreturn\n}}")).unwrap();
        let body = module[module.functions().next().unwrap()].body.unwrap();
        let [Item::Inst(inst), Item::Inst(expected)] = module[body].items[..] else { panic!("{line}") };
        let operands = Operands::from_slice(module.operands(inst));
        assert_eq!(module.fold(module[inst].op, module[inst].ty, &operands), module.arg(expected, 0), "{line}");
    }
}

#[test]
fn narrow_floats_round_trip_and_round_to_even() {
    use Scalar::*;
    for scalar in [F16, BF16, E4M3, E5M2, E2M3, E3M2, E2M1] {
        for bits in (0..=scalar.mask()).filter(|&bits| !scalar.decode(bits).is_nan()) {
            assert_eq!(scalar.encode(scalar.decode(bits)), bits, "{scalar:?}");
            let [here, next] = [bits, bits + 1].map(|bits| scalar.decode(bits));
            if bits < scalar.mask() >> 1 && next.is_finite() {
                assert_eq!(scalar.encode((here + next) / 2.0), bits + bits % 2, "{scalar:?} {here}");
            }
        }
    }
    assert_eq!([F16, E4M3, E2M1].map(|scalar| scalar.encode(1e9)), [0x7c00, 0x7f, 0x7]);
    assert_eq!(
        [F16.decode(0x7bff), E4M3.decode(0x7e), E5M2.decode(0x7b), E2M1.decode(7)],
        [65504.0, 448.0, 57344.0, 6.0]
    );
}

#[test]
fn arithmetic_agrees_with_the_host() {
    let mut rng = fastrand::Rng::with_seed(7);
    for _ in 0..20_000 {
        let (a, b) = (rng.i16(..), rng.i16(..) >> rng.u32(..16));
        let on_shorts = |op| eval::binary(op, Scalar::I16, u64::from(a as u16), u64::from(b as u16)).unwrap() as i16;
        assert_eq!(on_shorts(Op::IMul), a.wrapping_mul(b));
        assert_eq!(on_shorts(Op::SLessThan), i16::from(a < b));
        if b != 0 {
            assert_eq!((on_shorts(Op::SDiv), on_shorts(Op::SRem)), (a.wrapping_div(b), a.wrapping_rem(b)));
        }
        let [x, y] = [(); 2].map(|()| f32::from_bits(rng.u32(..)));
        for (op, expected) in [(Op::FAdd, x + y), (Op::FMul, x * y), (Op::FDiv, x / y)] {
            let bits = eval::binary(op, Scalar::F32, x.to_bits().into(), y.to_bits().into()).unwrap();
            assert_eq!(bits as u32, if expected.is_nan() { 0x7fc0_0000 } else { expected.to_bits() });
        }
    }
}

/// Each body of `faults.txt`, and what the parser or the verifier says of it.
#[test]
fn faults_are_found() {
    for case in include_str!("faults.txt").split("\n\n") {
        let (expected, body) = case.strip_prefix("// ").unwrap().split_once('\n').unwrap();
        let text = format!("entry GLCompute @main \"main\"\nfn @main() -> void {{\n{body}\n}}");
        let fault = parse(&text)
            .map_err(|error| error.to_string())
            .and_then(|module| verify(&module).map_err(|error| error.to_string()));
        assert_eq!(fault, Err(expected.to_owned()));
    }
}

/// The table names runs of opcodes, and a run can take in a stranger. This lists what each effect really covers.
#[test]
fn effects_cover_the_expected_opcodes() {
    let mut listing = String::new();
    for effect in [Effect::Pure, Effect::Reads, Effect::Convergent] {
        for info in Op::all().iter().filter(|info| Effect::of(info.op()) == effect) {
            assert!(info.has_result || info.op() == Op::Nop, "{} has nothing but its effect", info.name());
            listing += &format!("{effect:?} {}\n", info.name());
        }
    }
    expect_test::expect_file!["effects.txt"].assert_eq(&listing);
}
