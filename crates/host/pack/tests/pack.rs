//! A pack that the first release wrote, which every release must read.

use scoria_pack::{Error, Pack};

const VERSION_1: &[u8] = include_bytes!("version-1/shaders.pack");

#[test]
fn version_1_opens_whole() {
    let pack = Pack::new(VERSION_1).unwrap();
    assert_eq!(pack.shaders().iter().map(|shader| shader.name()).collect::<Vec<_>>(), ["plain", "tint.frag"]);
    assert!(pack.shader("plain").unwrap().permutation(&[]).unwrap().get("spirv").is_ok());

    let shader = pack.shader("tint.frag").unwrap();
    assert_eq!(shader.kinds(), ["spirv", "msl", "reflection"]);
    assert_eq!(shader.permutations().count(), 10);
    for permutation in shader.permutations() {
        let mut values = permutation.values();
        let [("FOG", fog), ("LIGHTS", lights), ("UNUSED", _)] = values[..] else { panic!("{values:?}") };
        let module = permutation.get("spirv").unwrap();
        assert!(module.as_chunks().0.contains(&(lights.parse::<f32>().unwrap() / 2.0).to_le_bytes()));
        assert_eq!((module.as_ptr().addr() - VERSION_1.as_ptr().addr()) % 8, 0);
        assert_eq!(str::from_utf8(permutation.get("msl").unwrap()).unwrap().contains("[[position]]"), fog == "true");
        values.reverse();
        assert!(std::ptr::eq(shader.permutation(&values).unwrap().get("spirv").unwrap(), module));
    }
}

#[test]
fn what_is_missing_is_named() {
    let pack = Pack::new(VERSION_1).unwrap();
    let error = |values: &[_]| pack.shader("tint.frag").unwrap().permutation(values).unwrap_err().to_string();
    assert_eq!(error(&[("FOG", "true")]), "`tint.frag` needs a value for `LIGHTS`");
    assert_eq!(error(&[("FOG", "2")]), "`tint.frag` has no `FOG` of `2`");
    assert_eq!(error(&[("FROG", "true")]), "`tint.frag` has no switch `FROG`");
    assert!(error(&[("FOG", "true"), ("LIGHTS", "8"), ("UNUSED", "a")]).contains("was not built with"));
    assert_eq!(pack.shader("sky").unwrap_err().to_string(), "the pack has no shader `sky`");
    assert_eq!(Pack::new(b"#version 450").unwrap_err(), Error::NotAPack);
    assert_eq!(Pack::new(b"SCORPACK\x02\0\0\0").unwrap_err(), Error::TooNew(2));
}

fn everything(bytes: &[u8]) -> Result<Vec<&[u8]>, Error> {
    let mut all = Vec::new();
    for shader in Pack::new(bytes)?.shaders() {
        for permutation in shader.permutations() {
            all.extend(shader.kinds().iter().map(|kind| permutation.get(kind)));
        }
    }
    all.into_iter().collect()
}

#[test]
fn damage_is_an_error_or_changes_nothing() {
    let sound = everything(VERSION_1).unwrap();
    for at in (0..32).chain((32..VERSION_1.len()).step_by(7)) {
        assert!(everything(&VERSION_1[..at]).is_err());
        let mut damaged = VERSION_1.to_vec();
        damaged[at] ^= 0x10;
        assert!(everything(&damaged).ok().is_none_or(|all| all == sound), "at {at}");
    }
}
