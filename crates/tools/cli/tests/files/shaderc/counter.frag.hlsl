AppendStructuredBuffer<uint> list;
void main() { list.Append(1); }
