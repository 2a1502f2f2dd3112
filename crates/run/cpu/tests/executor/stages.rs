//! Vertex and fragment shaders, as functions of their inputs.

use scoria_cpu::{Outputs, Place, Port, Resources, shade};
use scoria_ir::eval::Scalar;
use scoria_spirv::BuiltIn;

use crate::{checked, module};

fn location(location: u32, component: u32) -> Place {
    Place::Location { location, component, index: 0 }
}

fn run(name: &str, text: &str, count: usize, input: impl Fn(usize, Place) -> u32 + Sync) -> Outputs {
    let module = module(name, &format!("#version 460\n#extension GL_EXT_demote_to_helper_invocation : enable\n{text}"));
    let inputs = |number, port: Port| input(number, port.place).into();
    let (report, outputs) = shade(&module, &checked(), count, &inputs, &mut Resources::default()).unwrap();
    assert_eq!(report.findings, []);
    outputs
}

fn floats(outputs: &Outputs, place: Place) -> Vec<Option<f32>> {
    let values = &outputs.values[&Port { place, scalar: Scalar::F32 }];
    values.iter().map(|bits| bits.map(|bits| f32::from_bits(bits as u32))).collect()
}

/// Over one quad: 1, 3 on the top row and 10, 30 on the bottom.
fn quad(number: usize, _: Place) -> u32 {
    [1f32, 3.0, 10.0, 30.0][number].to_bits()
}

#[test]
fn vertices_read_and_write_their_ports() {
    let text = "layout(location = 2) in mat2 matrix; layout(location = 1, component = 3) out float some;
        void main() { gl_Position = vec4(matrix[1].x, gl_VertexIndex, 0, 1); if (gl_VertexIndex == 1) some = 5; }";
    let input = |number, place| match place {
        Place::Location { location, component, .. } => ((10 * location + component) as f32).to_bits(),
        Place::BuiltIn { .. } => number as u32,
    };
    let outputs = run("a.vert", text, 2, input);
    let position = |component| floats(&outputs, Place::BuiltIn { built_in: BuiltIn::Position, component });
    assert_eq!([position(0), position(1)], [[Some(30.0); 2], [Some(0.0), Some(1.0)]]);
    assert_eq!(floats(&outputs, location(1, 3)), [None, Some(5.0)]);
}

#[test]
fn derivatives_are_differences_across_a_quad() {
    let text = "layout(location = 0) in float x; layout(location = 0) out vec3 change;
        void main() { change = vec3(dFdxFine(x), dFdyFine(x), dFdxCoarse(x)); }";
    let outputs = run("a.frag", text, 4, quad);
    let expected = [[2.0, 2.0, 20.0, 20.0], [9.0, 27.0, 9.0, 27.0], [2.0; 4]];
    for (component, expected) in (0..).zip(expected) {
        assert_eq!(floats(&outputs, location(0, component)), expected.map(Some));
    }
}

#[test]
fn a_discarded_fragment_has_no_outputs() {
    let text = "layout(location = 0) in float x; layout(location = 0) out float y; void main() { y = x; if (x == 3) discard; }";
    let outputs = run("a.frag", text, 4, quad);
    assert_eq!(outputs.discarded, [false, true, false, false]);
    assert_eq!(floats(&outputs, location(0, 0)), [Some(1.0), None, Some(10.0), Some(30.0)]);
}

#[test]
fn a_demoted_fragment_still_helps_with_derivatives() {
    let text = "layout(location = 0) in float x; layout(location = 0) out float y;
        void main() { if (x == 3) demote; y = dFdxFine(x + float(helperInvocationEXT())); }";
    assert_eq!(floats(&run("a.frag", text, 4, quad), location(0, 0)), [Some(3.0), None, Some(20.0), Some(20.0)]);
}
