//! What the command line's tests cannot cause: a compiler that panics.

use scoria::PipelineLayout;
use scoria_build::*;

struct Brittle(Vec<Kind>);

impl Toolchain for Brittle {
    fn recipe(&self, _: &Settings, _: Option<PipelineLayout>) -> Result<Box<dyn Recipe>, Refusal> {
        Ok(Box::new(Self(self.0.clone())))
    }
}

impl Recipe for Brittle {
    fn kinds(&self) -> &[Kind] {
        &self.0
    }

    fn fingerprint(&self, job: Job<'_>) -> Option<Vec<u8>> {
        assert_ne!(job.defines[0], ("N", "0"));
        Some(job.defines[0].1.into())
    }

    fn compile(&self, job: Job<'_>) -> Product {
        assert!(job.defines[0].1 > "1", "too small");
        Product { artefacts: vec![job.defines[0].1.as_bytes().to_vec().into()], messages: Vec::new() }
    }

    fn flags(&self, _: usize) -> Vec<String> {
        Vec::new()
    }
}

#[test]
fn a_panic_fails_only_its_own_permutation() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name| folder.path().join(name);
    std::fs::write(path("scoria.toml"), "[[shader]]\nsource = 'scoria.toml'\npermutations.N = [0, 1, 2, 3, 4]")
        .unwrap();
    let (built, _) = build(&Config {
        manifest: &path("scoria.toml"),
        output: None,
        cache: &path("cache"),
        cache_limit: u64::MAX,
        compilers: &[],
        threads: Some(2),
        is_dry_run: false,
        toolchain: &Brittle(vec![Kind { name: "text".into(), extension: "txt" }]),
        farm: None,
        observer: &|_| {},
    });
    let Built { summary, findings } = built.unwrap();
    assert_eq!((summary.failed, summary.files_written, findings.len(), findings[0].permutations), (2, 4, 1, 2));
    assert!(findings[0].message.plain.contains("panicked, which is a fault in Scoria: too small"));
    assert!(findings[0].command.ends_with("scoria.toml -DN=0"));
}
