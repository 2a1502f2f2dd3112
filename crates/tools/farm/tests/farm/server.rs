//! A strict server with small limits, which has the faults that a test asks for. Its one program doubles a file.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use bazel_remote_apis::build::bazel::remote::execution::v2::*;
use bazel_remote_apis::build::bazel::semver::SemVer;
use bazel_remote_apis::google::bytestream::*;
use bazel_remote_apis::google::longrunning::{Operation, operation};
use bazel_remote_apis::google::{protobuf, rpc};
use futures_util::StreamExt;
use futures_util::stream::{BoxStream, iter};
use prost::Message;
use sha2::Digest as _;
use tonic::transport::server::{ServerTlsConfig, TcpIncoming};
use tonic::{Code, Request, Response, Status, Streaming};

pub(crate) const INSTANCE: &str = "teams/graphics";
pub(crate) const TOKEN: &str = "Bearer a=b";
const BATCH_LIMIT: usize = 1000;

type Reply<T> = Result<Response<T>, Status>;
type Stream<T> = BoxStream<'static, Result<T, Status>>;

#[derive(Default)]
pub(crate) struct State {
    pub(crate) blobs: HashMap<String, Vec<u8>>,
    results: HashMap<String, ActionResult>,
    uploads: HashMap<String, Vec<u8>>,
    /// Each happens once.
    pub(crate) faults: Vec<&'static str>,
    pub(crate) calls: Vec<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Server(Arc<Mutex<State>>);

impl Server {
    /// Gives its port on loopback too.
    pub(crate) fn start(faults: &[&'static str], tls: Option<ServerTlsConfig>) -> (Self, u16) {
        let (server, runtime) =
            (Self::default(), tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap());
        server.state().faults = faults.to_vec();
        let incoming =
            runtime.block_on(async { TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap().with_nodelay(Some(true)) });
        let port = incoming.local_addr().unwrap().port();
        let builder = tonic::transport::Server::builder();
        let router = tls
            .into_iter()
            .fold(builder, |builder, tls| builder.tls_config(tls).unwrap())
            .add_service(capabilities_server::CapabilitiesServer::new(server.clone()))
            .add_service(action_cache_server::ActionCacheServer::new(server.clone()))
            .add_service(execution_server::ExecutionServer::new(server.clone()))
            .add_service(content_addressable_storage_server::ContentAddressableStorageServer::new(server.clone()))
            .add_service(byte_stream_server::ByteStreamServer::new(server.clone()));
        std::thread::spawn(move || runtime.block_on(router.serve_with_incoming(incoming)));
        (server, port)
    }

    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    fn has(&self, fault: &str) -> bool {
        let faults = &mut self.state().faults;
        faults.iter().position(|&it| it == fault).map(|index| faults.remove(index)).is_some()
    }

    /// A call whose name is among the faults is unavailable.
    fn admit<T>(&self, call: &str, request: Request<T>) -> Result<T, Status> {
        self.state().calls.push(call.into());
        if request.metadata().get("authorization").is_none_or(|token| token != TOKEN) {
            return Err(Status::unauthenticated("no token"));
        }
        if self.has(call) { Err(Status::unavailable("busy")) } else { Ok(request.into_inner()) }
    }

    fn put(&self, bytes: Vec<u8>) -> Digest {
        let digest = Digest { hash: format!("{:x}", sha2::Sha256::digest(&bytes)), size_bytes: bytes.len() as i64 };
        self.state().blobs.insert(digest.hash.clone(), bytes);
        digest
    }

    fn get(&self, hash: &str) -> Result<Vec<u8>, Status> {
        self.state().blobs.get(hash).cloned().ok_or_else(|| Status::not_found(hash))
    }

    fn serve(&self, hash: &str) -> Result<Vec<u8>, Status> {
        let mut bytes = self.get(hash)?;
        bytes[0] ^= u8::from(self.has("wrong bytes"));
        Ok(bytes)
    }

    #[allow(deprecated)]
    fn run(&self, hash: &str) -> Result<ActionResult, Status> {
        let get = |digest: &Option<Digest>| self.get(&digest.as_ref().unwrap().hash);
        let action = Action::decode(&self.get(hash)?[..]).unwrap();
        let command = Command::decode(&get(&action.command_digest)?[..]).unwrap();
        let files = Directory::decode(&get(&action.input_root_digest)?[..]).unwrap().files;
        let platform = action.platform.unwrap().properties.into_iter().map(|it| it.name).collect::<Vec<_>>();
        assert_eq!(
            files.iter().map(|it| (&*it.name, it.is_executable)).collect::<Vec<_>>(),
            [("double", true), ("in", false)]
        );
        assert!(command.arguments == ["./double", "in"] && platform == ["Arch", "OS"] && command.platform.is_some());
        get(&files[0].digest)?;
        let path = if self.has("version 2.0") { &command.output_files[0] } else { &command.output_paths[0] }.clone();
        let file = OutputFile { path, digest: Some(self.put(get(&files[1].digest)?.repeat(2))), ..Default::default() };
        let result = ActionResult { output_files: vec![file], ..Default::default() };
        self.state().results.insert(hash.into(), result.clone());
        Ok(result)
    }

    fn finished(&self, hash: String) -> Operation {
        let status = |code: Code| ExecuteResponse {
            status: Some(rpc::Status { code: code as i32, ..Default::default() }),
            ..Default::default()
        };
        let exit = |exit_code| ActionResult {
            exit_code,
            stderr_digest: Some(self.put(b"last words".into())),
            ..Default::default()
        };
        let response = match () {
            () if self.has("worker lost") => status(Code::Internal),
            () if self.has("killed") => ExecuteResponse { result: Some(exit(137)), ..Default::default() },
            () if self.has("exits") => ExecuteResponse { result: Some(exit(127)), ..Default::default() },
            () => self.run(&hash).map_or(status(Code::FailedPrecondition), |it| ExecuteResponse {
                result: Some(it),
                ..Default::default()
            }),
        };
        let response = protobuf::Any { value: response.encode_to_vec(), ..Default::default() };
        Operation { name: hash, done: true, result: Some(operation::Result::Response(response)), ..Default::default() }
    }
}

/// Implements a service. The calls that the client never makes come after its name, with their types.
macro_rules! service {
    ($service:path; $($call:ident($request:ty) -> $response:ty;)* { $($rest:tt)* }) => {
        #[tonic::async_trait]
        impl $service for Server {
            $(async fn $call(&self, _: Request<$request>) -> Reply<$response> { Err(Status::unimplemented("")) })*
            $($rest)*
        }
    };
}

#[tonic::async_trait]
impl capabilities_server::Capabilities for Server {
    async fn get_capabilities(&self, request: Request<GetCapabilitiesRequest>) -> Reply<ServerCapabilities> {
        assert_eq!(self.admit("capabilities", request)?.instance_name, INSTANCE);
        if self.has("come back in a second") {
            let info =
                protobuf::Any { type_url: "type.googleapis.com/google.rpc.RetryInfo".into(), value: vec![10, 2, 8, 1] };
            let details = rpc::Status { details: vec![info], ..Default::default() }.encode_to_vec();
            return Err(Status::with_details(Code::ResourceExhausted, "", details.into()));
        }
        let function =
            if self.has("only MD5") { digest_function::Value::Md5 } else { digest_function::Value::Sha256 } as i32;
        let minor = if self.state().faults.contains(&"version 2.0") { 0 } else { 3 };
        Ok(Response::new(ServerCapabilities {
            cache_capabilities: Some(CacheCapabilities {
                digest_functions: vec![function],
                max_batch_total_size_bytes: BATCH_LIMIT as i64,
                max_cas_blob_size_bytes: if self.has("small blobs") { 2000 } else { 0 },
                ..Default::default()
            }),
            execution_capabilities: Some(ExecutionCapabilities {
                digest_function: function,
                exec_enabled: !self.has("only a cache"),
                ..Default::default()
            }),
            high_api_version: Some(SemVer { major: 2, minor, ..Default::default() }),
            ..Default::default()
        }))
    }
}

service!(action_cache_server::ActionCache; update_action_result(UpdateActionResultRequest) -> ActionResult; {
    async fn get_action_result(&self, request: Request<GetActionResultRequest>) -> Reply<ActionResult> {
        let hash = self.admit("cache", request)?.action_digest.unwrap().hash;
        self.state().results.get(&hash).cloned().map(Response::new).ok_or_else(|| Status::not_found(hash))
    }
});

#[tonic::async_trait]
impl execution_server::Execution for Server {
    type ExecuteStream = Stream<Operation>;
    type WaitExecutionStream = Stream<Operation>;

    async fn execute(&self, request: Request<ExecuteRequest>) -> Reply<Stream<Operation>> {
        let ExecuteRequest { action_digest, skip_cache_lookup, .. } = self.admit("execute", request)?;
        let name = action_digest.unwrap().hash;
        assert!(skip_cache_lookup || !self.state().results.contains_key(&name));
        if self.has("inputs evicted") {
            self.state().blobs.clear();
        }
        let queued = iter([Ok(Operation { name: name.clone(), ..Default::default() })]);
        Ok(Response::new(match () {
            () if self.has("stream breaks") => queued.chain(later(Status::unavailable("reset"))).boxed(),
            () if self.has("stream ends") => queued.boxed(),
            () if self.has("no worker") => queued.chain(futures_util::stream::pending()).boxed(),
            () => queued.chain(iter([Ok(self.finished(name))])).boxed(),
        }))
    }

    async fn wait_execution(&self, request: Request<WaitExecutionRequest>) -> Reply<Stream<Operation>> {
        let name = self.admit("wait", request)?.name;
        if self.has("operation forgotten") {
            return Err(Status::not_found(name));
        }
        Ok(Response::new(iter([Ok(self.finished(name))]).boxed()))
    }
}

/// A fault that comes after the stream's messages have gone out.
fn later<T: Send + 'static>(fault: Status) -> Stream<T> {
    futures_util::stream::once(async {
        tokio::task::yield_now().await;
        Err(fault)
    })
    .boxed()
}

service!(content_addressable_storage_server::ContentAddressableStorage;
    get_tree(GetTreeRequest) -> Stream<GetTreeResponse>;
    split_blob(SplitBlobRequest) -> SplitBlobResponse;
    splice_blob(SpliceBlobRequest) -> SpliceBlobResponse;
    get_chunk_mapping(GetChunkMappingRequest) -> Stream<GetChunkMappingResponse>;
    register_chunk_mapping(Streaming<RegisterChunkMappingRequest>) -> RegisterChunkMappingResponse;
{
    type GetTreeStream = Stream<GetTreeResponse>;
    type GetChunkMappingStream = Stream<GetChunkMappingResponse>;

    async fn find_missing_blobs(&self, request: Request<FindMissingBlobsRequest>) -> Reply<FindMissingBlobsResponse> {
        let mut missing_blob_digests = self.admit("find", request)?.blob_digests;
        missing_blob_digests.retain(|digest| self.get(&digest.hash).is_err());
        Ok(Response::new(FindMissingBlobsResponse { missing_blob_digests }))
    }

    async fn batch_update_blobs(&self, request: Request<BatchUpdateBlobsRequest>) -> Reply<BatchUpdateBlobsResponse> {
        let request = self.admit("update", request)?;
        assert!(request.encoded_len() <= BATCH_LIMIT);
        request.requests.into_iter().for_each(|blob| assert_eq!(Some(self.put(blob.data)), blob.digest));
        Ok(Response::new(BatchUpdateBlobsResponse::default()))
    }

    async fn batch_read_blobs(&self, request: Request<BatchReadBlobsRequest>) -> Reply<BatchReadBlobsResponse> {
        let data = self.serve(&self.admit("batch read", request)?.digests[0].hash)?;
        assert!(data.len() <= BATCH_LIMIT);
        let response = batch_read_blobs_response::Response { data, ..Default::default() };
        Ok(Response::new(BatchReadBlobsResponse { responses: vec![response] }))
    }
});

#[tonic::async_trait]
impl byte_stream_server::ByteStream for Server {
    type ReadStream = Stream<ReadResponse>;

    async fn read(&self, request: Request<ReadRequest>) -> Reply<Stream<ReadResponse>> {
        let ReadRequest { resource_name, read_offset, .. } = self.admit("read", request)?;
        self.state().calls.push(format!("read from {read_offset}"));
        let bytes = self.serve(&resource_name.strip_prefix(&format!("{INSTANCE}/blobs/")).unwrap()[..64])?;
        let pieces: Vec<_> =
            bytes[read_offset as usize..].chunks(500).map(|it| Ok(ReadResponse { data: it.into() })).collect();
        let pieces = iter(pieces);
        Ok(Response::new(if self.has("read breaks") {
            pieces.take(2).chain(later(Status::unavailable(""))).boxed()
        } else {
            pieces.boxed()
        }))
    }

    async fn write(&self, request: Request<Streaming<WriteRequest>>) -> Reply<WriteResponse> {
        let (mut pieces, mut name) = (self.admit("write", request)?, None);
        loop {
            let piece = pieces.message().await?.unwrap();
            if name.is_none() {
                self.state().calls.push(format!("write from {}", piece.write_offset));
            }
            let name = name.get_or_insert(piece.resource_name);
            let mut bytes = self.state().uploads.remove(name).unwrap_or_default();
            assert!(bytes.len() as i64 == piece.write_offset && name.starts_with(&format!("{INSTANCE}/uploads/")));
            bytes.extend(piece.data);
            if piece.finish_write {
                let Digest { hash, size_bytes } = self.put(bytes);
                assert!(name.ends_with(&format!("/blobs/{hash}/{size_bytes}")));
                return Ok(Response::new(WriteResponse { committed_size: size_bytes }));
            }
            self.state().uploads.insert(name.clone(), bytes);
            if self.has("write breaks") {
                return Err(Status::unavailable("reset"));
            }
        }
    }

    async fn query_write_status(&self, request: Request<QueryWriteStatusRequest>) -> Reply<QueryWriteStatusResponse> {
        let name = self.admit("query", request)?.resource_name;
        let committed_size = self.state().uploads.get(&name).ok_or_else(|| Status::not_found(name))?.len() as i64;
        Ok(Response::new(QueryWriteStatusResponse { committed_size, complete: false }))
    }
}
