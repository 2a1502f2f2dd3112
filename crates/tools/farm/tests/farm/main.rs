//! The client against a server that fails on demand. The command line's tests use real ones.

mod server;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use scoria_farm::{Options, Program, Tally, Work};
use tonic::transport::{Certificate, Identity, ServerTlsConfig};

use crate::server::{INSTANCE, Server, TOKEN};

/// An action for each size of input.
struct Sizes<'a>(&'a [usize], Cell<usize>);

fn input(size: usize) -> Vec<u8> {
    (0..size).map(|index| (index % 251) as u8).collect()
}

impl Work for Sizes<'_> {
    fn count(&self) -> usize {
        self.0.len()
    }

    fn inputs(&self, index: usize) -> BTreeMap<String, Vec<u8>> {
        [("in".into(), input(self.0[index]))].into()
    }

    fn accept(&self, index: usize, output: &[u8]) -> Result<(), String> {
        assert!(output == input(self.0[index]).repeat(2));
        self.1.update(|accepted| accepted + 1);
        Ok(())
    }
}

fn options(port: u16) -> Options {
    Options {
        address: format!("grpc://127.0.0.1:{port}"),
        instance: INSTANCE.into(),
        headers: vec![("Authorization".into(), TOKEN.into())],
        platform: vec![("OS".into(), "linux".into()), ("Arch".into(), "x86-64".into())],
        concurrency: 4,
        patience: Duration::from_secs(60),
        ..Options::default()
    }
}

fn run(options: &Options, sizes: &[usize]) -> Result<Tally, String> {
    let program = Program { name: "double", executable: vec![7; 5000], arguments: &["in"], output: "out" };
    let work = Sizes(sizes, Cell::new(0));
    scoria_farm::run(options, program, &work).inspect(|_| assert_eq!(work.1.get(), sizes.len()))
}

fn count(server: &Server, call: &str) -> usize {
    server.state().calls.iter().filter(|it| *it == call).count()
}

#[test]
fn limits_are_obeyed_and_work_is_done_once() {
    let ((server, port), sizes) = (Server::start(&[], None), [10, 436, 437, 800, 872, 873]);
    assert_eq!(run(&options(port), &sizes), Ok(Tally { executed: 6, cached: 0, retries: 0 }));
    assert_eq!(count(&server, "write"), 2, "the program, and the one input that fits no batch");
    assert_eq!(run(&options(port), &sizes), Ok(Tally { executed: 0, cached: 6, retries: 0 }));
    server.state().blobs.clear();
    assert_eq!(run(&options(port), &sizes), Ok(Tally { executed: 6, cached: 0, retries: 0 }));
}

#[test]
fn passing_faults_are_survived() {
    // The faults, the input's size, and a call that must follow with how often it is made.
    let cases: [(&[&str], usize, &str, usize); 14] = [
        (&["capabilities", "cache", "find", "update", "write", "execute", "batch read"], 10, "execute", 2),
        (&["stream breaks", "wait"], 10, "execute", 1),
        (&["stream ends"], 10, "wait", 1),
        (&["stream breaks", "operation forgotten"], 10, "execute", 2),
        (&["inputs evicted"], 10, "write", 2),
        (&["worker lost"], 10, "execute", 2),
        (&["killed"], 10, "execute", 2),
        (&["version 2.0"], 10, "execute", 1),
        (&["wrong bytes"], 10, "batch read", 2),
        (&["wrong bytes"], 800, "read from 0", 2),
        (&["read breaks"], 800, "read from 1000", 1),
        (&["read"], 800, "read", 2),
        (&["write breaks"], 10, "write from 1000", 1),
        (&["write breaks", "query"], 10, "write from 0", 2),
    ];
    for (faults, size, call, times) in cases {
        let (server, port) = Server::start(faults, None);
        assert_eq!(run(&options(port), &[size]).map(|tally| tally.executed), Ok(1), "{faults:?}");
        assert_eq!(count(&server, call), times, "{faults:?}");
        assert!(server.state().faults.is_empty(), "{faults:?}");
    }
}

#[test]
fn a_servers_own_delay_is_kept() {
    let (start, (_server, port)) = (Instant::now(), Server::start(&["come back in a second"], None));
    assert_eq!(run(&options(port), &[10]).unwrap().retries, 1);
    assert!(start.elapsed() >= Duration::from_secs(1));
}

#[test]
fn lasting_faults_are_explained() {
    let error = |faults: &[_], adjust: fn(&mut Options)| {
        let mut options = options(Server::start(faults, None).1);
        adjust(&mut options);
        run(&options, &[10]).unwrap_err()
    };
    assert!(error(&["only a cache"], |_| {}).ends_with("it does not execute actions"));
    assert!(error(&["only MD5"], |_| {}).ends_with("it does not take SHA-256 digests"));
    assert!(error(&["small blobs"], |_| {}).contains("an input has 5000 bytes, and its limit is 2000"));
    assert!(error(&["exits"], |_| {}).contains("the exit code 127: last words"));
    assert!(error(&["worker lost"; 6], |_| {}).contains("Internal"));
    assert!(error(&["no worker"], |it| it.patience = Duration::from_secs(1)).contains("nothing finished in 1 s"));
    assert!(error(&[], |it| it.headers.clear()).ends_with("no token (Unauthenticated)"));
    assert!(error(&[], |it| it.headers[0].1.push('\n')).ends_with("`Authorization` has an invalid name or value"));
    assert!(error(&[], |it| it.address = it.address.replace("grpc://", "")).contains("an address is grpc://"));
}

#[test]
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
#[ignore = "needs openssl"]
fn tls_checks_both_ends() {
    let folder = tempfile::tempdir().unwrap();
    let make = |name: &str| {
        let arguments = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout key -out certificate \
             -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        );
        let mut openssl = std::process::Command::new("openssl");
        assert!(openssl.args(arguments.split(' ')).current_dir(&folder).output().unwrap().status.success());
        ["certificate", "key"].map(|name| std::fs::read(folder.path().join(name)).unwrap()).into()
    };
    let [server, client, stranger]: [(Vec<u8>, Vec<u8>); 3] = ["server", "client", "stranger"].map(make);
    _ = rustls_graviola::default_provider().install_default();
    let tls = ServerTlsConfig::new().identity(Identity::from_pem(&server.0, &server.1));
    let (_server, port) = Server::start(&[], Some(tls.client_ca_root(Certificate::from_pem(&client.0))));
    let connect = |authority: &[u8], identity| {
        let address = format!("grpcs://127.0.0.1:{port}");
        run(&Options { address, authority: Some(authority.into()), identity, ..options(port) }, &[800])
    };
    assert_eq!(connect(&server.0, Some(client.clone())).unwrap().executed, 1);
    assert!(connect(&stranger.0, Some(client)).unwrap_err().contains("invalid peer certificate"));
    assert!(connect(&server.0, None).is_err());
}
