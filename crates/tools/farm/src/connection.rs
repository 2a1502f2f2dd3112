//! The channel to a farm, and what its capabilities allow.

use std::cell::Cell;
use std::time::Duration;

use api::capabilities_client::CapabilitiesClient;
use bazel_remote_apis::build::bazel::remote::execution::v2 as api;
use prost::Message;
use tokio::sync::{Mutex, Semaphore};
use tonic::metadata::{AsciiMetadataKey, AsciiMetadataValue, BinaryMetadataValue, MetadataMap};
use tonic::transport::{Certificate, Channel, ClientTlsConfig, Endpoint, Identity};

use crate::Options;
use crate::retry::{Backoff, describe};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// gRPC's usual limit on a message, which applies whatever a server says of batches.
const MAX_MESSAGE_SIZE: usize = 4_000_000;
/// How many outputs are in memory at once.
const MAX_DOWNLOADS: usize = 8;
/// Few, so that a wrong address is reported soon.
const FIRST_CALL_RETRIES: u32 = 3;

pub(crate) struct Connection {
    pub(crate) channel: Channel,
    metadata: MetadataMap,
    pub(crate) instance: String,
    /// The most bytes in one batch call.
    pub(crate) batch_limit: usize,
    pub(crate) blob_limit: usize,
    /// Whether the server has version 2.1 or later.
    pub(crate) has_output_paths: bool,
    /// Held while a large blob goes up, so that the actions that need it do not all send it.
    pub(crate) large_upload: Mutex<()>,
    pub(crate) downloads: Semaphore,
    pub(crate) retries: Cell<usize>,
}

impl Connection {
    pub(crate) async fn open(options: &Options) -> Result<Self, String> {
        let mut farm = Self {
            // A lazy channel connects again after a break.
            channel: endpoint(options)?.connect_lazy(),
            metadata: metadata(options)?,
            instance: options.instance.clone(),
            batch_limit: MAX_MESSAGE_SIZE,
            blob_limit: usize::MAX,
            has_output_paths: true,
            large_upload: Mutex::new(()),
            downloads: Semaphore::new(MAX_DOWNLOADS),
            retries: Cell::new(0),
        };
        let ask = async || {
            let request = farm.request(api::GetCapabilitiesRequest { instance_name: farm.instance.clone() });
            crate::retry::within(
                CONNECT_TIMEOUT,
                CapabilitiesClient::new(farm.channel.clone()).get_capabilities(request),
            )
            .await
        };
        let capabilities = Backoff::with_retries(&farm, FIRST_CALL_RETRIES).repeat(ask).await;
        farm.obey(capabilities.map_err(|status| describe(&status))?.into_inner())?;
        Ok(farm)
    }

    fn obey(&mut self, capabilities: api::ServerCapabilities) -> Result<(), String> {
        let oldest = capabilities.deprecated_api_version.filter(|it| it.major > 0).or(capabilities.low_api_version);
        let newest = capabilities.high_api_version.map(|version| (version.major, version.minor));
        if oldest.is_some_and(|version| version.major > 2) || newest.is_some_and(|version| version < (2, 0)) {
            return Err("it does not serve version 2 of the Remote Execution API".into());
        }
        self.has_output_paths = newest >= Some((2, 1));

        let execution = capabilities.execution_capabilities.filter(|execution| execution.exec_enabled);
        let execution = execution.ok_or("it does not execute actions")?;
        let cache = capabilities.cache_capabilities.ok_or("it has no storage at that address")?;
        let sha256 = api::digest_function::Value::Sha256 as i32;
        let executes_sha256 = execution.digest_function == sha256 || execution.digest_functions.contains(&sha256);
        if !executes_sha256 || !cache.digest_functions.contains(&sha256) {
            return Err("it does not take SHA-256 digests".into());
        }
        let limit = |bytes: i64| usize::try_from(bytes).ok().filter(|&bytes| bytes > 0).unwrap_or(usize::MAX);
        self.batch_limit = limit(cache.max_batch_total_size_bytes).min(MAX_MESSAGE_SIZE);
        self.blob_limit = limit(cache.max_cas_blob_size_bytes);
        Ok(())
    }

    /// A message with the headers of every call.
    pub(crate) fn request<T>(&self, message: T) -> tonic::Request<T> {
        tonic::Request::from_parts(self.metadata.clone(), tonic::Extensions::new(), message)
    }
}

fn endpoint(options: &Options) -> Result<Endpoint, String> {
    let (scheme, place) = match options.address.split_once("://") {
        Some(("grpc" | "http", place)) => ("http", place),
        Some(("grpcs" | "https", place)) => ("https", place),
        _ => return Err("an address is grpc://HOST:PORT, or grpcs://HOST:PORT for TLS".into()),
    };
    let endpoint = Endpoint::from_shared(format!("{scheme}://{place}")).map_err(|_| "that is not a valid address")?;
    let endpoint = endpoint
        .connect_timeout(CONNECT_TIMEOUT)
        // An action may be silent for minutes. Servers hang up on frequent HTTP/2 pings, but not on these.
        .tcp_keepalive(Some(Duration::from_secs(30)))
        .http2_adaptive_window(true);
    if scheme == "http" {
        let has_certificates = options.authority.is_some() || options.identity.is_some();
        return if has_certificates { Err("certificates need a grpcs:// address".into()) } else { Ok(endpoint) };
    }
    install_cryptography()?;
    let mut tls = match &options.authority {
        Some(pem) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)),
        None => ClientTlsConfig::new().with_native_roots(),
    };
    if let Some((certificate, key)) = &options.identity {
        tls = tls.identity(Identity::from_pem(certificate, key));
    }
    endpoint.tls_config(tls).map_err(|error| format!("cannot set up TLS: {}", crate::retry::root_cause(&error)))
}

/// Graviola is the one maintained provider for rustls that needs no C compiler.
fn install_cryptography() -> Result<(), &'static str> {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    if graviola::util::is_cpu_supported() {
        // That fails only if there is one already.
        _ = rustls_graviola::default_provider().install_default();
        return Ok(());
    }
    Err("TLS needs an x86-64 processor with AVX2, ADX and AES, or a 64-bit ARM one with AES and SHA-2")
}

fn metadata(options: &Options) -> Result<MetadataMap, String> {
    let mut metadata = MetadataMap::new();
    for (name, value) in &options.headers {
        // The value may be a secret, so no message shows it.
        let parsed = name.parse::<AsciiMetadataKey>().ok().zip(value.parse::<AsciiMetadataValue>().ok());
        let (name, mut value) = parsed.ok_or_else(|| format!("the header `{name}` has an invalid name or value"))?;
        value.set_sensitive(true);
        metadata.append(name, value);
    }
    let about = api::RequestMetadata {
        tool_details: Some(api::ToolDetails {
            tool_name: "scoria".into(),
            tool_version: env!("CARGO_PKG_VERSION").into(),
        }),
        tool_invocation_id: uuid(),
        action_mnemonic: "ShaderCompile".into(),
        ..Default::default()
    };
    let about = BinaryMetadataValue::from_bytes(&about.encode_to_vec());
    metadata.insert_bin("build.bazel.remote.execution.v2.requestmetadata-bin", about);
    Ok(metadata)
}

/// One of version 4.
pub(crate) fn uuid() -> String {
    let (a, b, c) = (fastrand::u32(..), fastrand::u16(..), fastrand::u16(0x4000..0x5000));
    format!("{a:08x}-{b:04x}-{c:04x}-{:04x}-{:012x}", fastrand::u16(0x8000..0xc000), fastrand::u64(..1 << 48))
}
