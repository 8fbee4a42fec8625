/* ring.pml on unordered links, for one ring of at most 8. A link is a multiset: a count for each
   message, where 1 .. N is an ELECTION and N+1 an ELECTED, which only ever names N. */
#define me (N - _pid)
#define waiting(m) count[_pid * (N + 1) + m - 1]
#define send(m) count[((_pid + 1) % N) * (N + 1) + m - 1]++
byte count[N * (N + 1)];
byte leader[N];
bit participant[N];

inline deliver(x) {
  waiting(x)--;
  if
  :: x == N + 1 -> leader[_pid] = N; participant[_pid] = 0; if :: me != N -> send(x) :: else fi
  :: x <= N && x > me -> participant[_pid] = 1; send(x)
  :: x < me && !participant[_pid] -> participant[_pid] = 1; send(me)
  :: x < me && participant[_pid]
  :: x == me -> assert(me == N); leader[_pid] = me; participant[_pid] = 0; send(N + 1)
  fi
}

#define option(x) :: d_step { x <= N + 1 && waiting(x) > 0 -> deliver(x) }

active [N] proctype node() {
end: do
  :: d_step { !participant[_pid] && !leader[_pid] -> participant[_pid] = 1; send(me) }
  option(1) option(2) option(3) option(4) option(5) option(6) option(7) option(8) option(9)
  od
}
