; The proofs for chang-roberts are not vacuous: what they assume can hold. The quantifiers are
; spelled out for a ring of three, and each answer must be sat.
;
; Written by `python -m checker prove`. Run it with `z3 FILE` or `cvc5 --incremental FILE`.
; Positions are 0 to n-1, with the largest id at 0, and link p is the one out of position p. A name
; that ends in .next is a value after the step.
;
(set-logic UFLIA)

; ======== Model: rules
(push 1)

; ---- The ring, the state, a step, and the rules as read from the handlers
(declare-fun n () Int) ; the number of processes
; p is a position in the ring
(define-fun process ((p Int)) Bool (and (<= 0 p) (< p n)))
(declare-fun id (Int) Int) ; the id of the process at position p
(declare-fun pos (Int) Int) ; the position of the process whose id is v
; the largest id, which is at position 0
(define-fun max_id () Int (id 0))
; some process has the id v
(define-fun is_id ((v Int)) Bool (and (process (pos v)) (= (id (pos v)) v)))
; the position before p
(define-fun before ((p Int)) Int (ite (= p 0) (- n 1) (- p 1)))
(declare-fun actor () Int) ; the position of the process that takes the step
; the actor's id
(define-fun me () Int (id actor))
; the link into the actor
(define-fun inlink () Int (before actor))
(declare-fun on_start () Bool) ; the step is a start, and not a delivery
(declare-fun x () Int) ; the id in the message that is delivered
(declare-fun x_elected () Bool) ; that message is an ELECTED
; ELECTION(x) arrives
(define-fun on_election () Bool (and (not on_start) (not x_elected)))
; ELECTED(x) arrives
(define-fun on_elected () Bool (and (not on_start) x_elected))
(declare-fun out_count () Int) ; how many messages the step sends
; the index of the step's last message
(define-fun last () Int (- out_count 1))
(declare-fun out_elected (Int) Bool) ; the step's message i, from 0, is an ELECTED
(declare-fun out_id (Int) Int) ; the id in the step's message i
(declare-fun participant (Int) Bool) ; p's participant flag
(declare-fun new_participant () Bool) ; the actor's new participant
(declare-fun has_leader (Int) Bool) ; p has recorded a leader
(declare-fun new_has_leader () Bool) ; the actor's new has_leader
(declare-fun leader (Int) Int) ; the leader that p has recorded
(declare-fun new_leader () Int) ; the actor's new leader
; the step sends ELECTION(v)
(define-fun sends_election ((v Int)) Bool
  (and (> out_count 0) (not (out_elected 0)) (= (out_id 0) v)))
; the step sends ELECTED(v)
(define-fun sends_elected ((v Int)) Bool (and (> out_count 0) (out_elected 0) (= (out_id 0) v)))
; the step sends an ELECTED
(define-fun announces () Bool (and (> out_count 0) (out_elected 0)))
; a process starts, or gets a message that can come
(define-fun step () Bool (and (process actor) (or on_start true)))
; the actor may start
(define-fun can_start () Bool (and (not (participant actor)) (not (has_leader actor))))
; the step follows the rule start
(define-fun rule.start () Bool
  (and on_start (not (participant actor)) (not (has_leader actor)) new_participant
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 1)
       (not (out_elected 0)) (= (out_id 0) me)))
; the step follows the rule forward
(define-fun rule.forward () Bool
  (and on_election (> x me) new_participant (= new_has_leader (has_leader actor))
       (= new_leader (leader actor)) (= out_count 1) (not (out_elected 0)) (= (out_id 0) x)))
; the step follows the rule replace
(define-fun rule.replace () Bool
  (and on_election (< x me) (not (participant actor)) new_participant
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 1)
       (not (out_elected 0)) (= (out_id 0) me)))
; the step follows the rule discard
(define-fun rule.discard () Bool
  (and on_election (< x me) (participant actor) (= new_participant (participant actor))
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 0)))
; the step follows the rule win
(define-fun rule.win () Bool
  (and on_election (= x me) (not new_participant) new_has_leader (= new_leader me) (= out_count 1)
       (out_elected 0) (= (out_id 0) me)))
; the step follows the rule relay
(define-fun rule.relay () Bool
  (and on_elected (distinct x me) (not new_participant) new_has_leader (= new_leader x)
       (= out_count 1) (out_elected 0) (= (out_id 0) x)))
; the step follows the rule finish
(define-fun rule.finish () Bool
  (and on_elected (= x me) (not new_participant) new_has_leader (= new_leader me) (= out_count 0)))
; participant after the step
(define-fun participant.next ((p Int)) Bool (ite (= p actor) new_participant (participant p)))
; has_leader after the step
(define-fun has_leader.next ((p Int)) Bool (ite (= p actor) new_has_leader (has_leader p)))
; leader after the step
(define-fun leader.next ((p Int)) Int (ite (= p actor) new_leader (leader p)))

; ---- Formulas. Each is meant for all values of its parameters
; There is at least one process.
(define-fun some_process () Bool (>= n 1))
; Position 0 has the largest id.
(define-fun largest_first ((p Int)) Bool (=> (process p) (<= (id p) max_id)))
(define-fun initial_participant ((p Int)) Bool (=> (process p) (not (participant p))))
(define-fun initial_has_leader ((p Int)) Bool (=> (process p) (not (has_leader p))))

; ---- Axioms
(assert some_process)
(assert (and (largest_first 0) (largest_first 1) (largest_first 2)))

; Arbitrary values, at which an obligation tries to make its formula false.
(declare-const p Int)
(declare-const q Int)
(declare-const i Int)
(declare-const j Int)
(declare-const v Int)

; A small ring, for which the cases that are spelled out are all that there are.
(assert (= n 3))
(assert (and (<= 1 v) (<= v 3)))
(assert (and (<= 1 x) (<= x 3)))
(assert (and (<= 1 (id 0)) (<= (id 0) 3)))
(assert (and (<= 1 (id 1)) (<= (id 1) 3)))
(assert (and (<= 1 (id 2)) (<= (id 2) 3)))

; ---- In the initial state
(push 1)
(assert (and (initial_participant 0) (initial_participant 1) (initial_participant 2)))
(assert (and (initial_has_leader 0) (initial_has_leader 1) (initial_has_leader 2)))

(echo "the axioms and the initial state can hold: expect sat")
(push 1)
(assert true)
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert step)

(echo "the premise of largest_goes_on can hold: expect sat")
(push 1)
(assert (or rule.start rule.forward rule.replace rule.discard rule.win rule.relay rule.finish))
(assert (and on_election (= x max_id)))
(check-sat)
(pop 1)

(echo "start can fire: expect sat")
(push 1)
(assert rule.start)
(assert true)
(check-sat)
(pop 1)

(echo "forward can fire: expect sat")
(push 1)
(assert rule.forward)
(assert true)
(check-sat)
(pop 1)

(echo "replace can fire: expect sat")
(push 1)
(assert rule.replace)
(assert true)
(check-sat)
(pop 1)

(echo "discard can fire: expect sat")
(push 1)
(assert rule.discard)
(assert true)
(check-sat)
(pop 1)

(echo "win can fire: expect sat")
(push 1)
(assert rule.win)
(assert true)
(check-sat)
(pop 1)

(echo "relay can fire: expect sat")
(push 1)
(assert rule.relay)
(assert true)
(check-sat)
(pop 1)

(echo "finish can fire: expect sat")
(push 1)
(assert rule.finish)
(assert true)
(check-sat)
(pop 1)
(pop 1)
(pop 1)

; ======== Model: any-links
(push 1)

; ---- The ring, the state, a step, and the rules as read from the handlers
(declare-fun n () Int) ; the number of processes
; p is a position in the ring
(define-fun process ((p Int)) Bool (and (<= 0 p) (< p n)))
(declare-fun id (Int) Int) ; the id of the process at position p
(declare-fun pos (Int) Int) ; the position of the process whose id is v
; the largest id, which is at position 0
(define-fun max_id () Int (id 0))
; some process has the id v
(define-fun is_id ((v Int)) Bool (and (process (pos v)) (= (id (pos v)) v)))
; the position before p
(define-fun before ((p Int)) Int (ite (= p 0) (- n 1) (- p 1)))
(declare-fun actor () Int) ; the position of the process that takes the step
; the actor's id
(define-fun me () Int (id actor))
; the link into the actor
(define-fun inlink () Int (before actor))
(declare-fun on_start () Bool) ; the step is a start, and not a delivery
(declare-fun x () Int) ; the id in the message that is delivered
(declare-fun x_elected () Bool) ; that message is an ELECTED
; ELECTION(x) arrives
(define-fun on_election () Bool (and (not on_start) (not x_elected)))
; ELECTED(x) arrives
(define-fun on_elected () Bool (and (not on_start) x_elected))
(declare-fun out_count () Int) ; how many messages the step sends
; the index of the step's last message
(define-fun last () Int (- out_count 1))
(declare-fun out_elected (Int) Bool) ; the step's message i, from 0, is an ELECTED
(declare-fun out_id (Int) Int) ; the id in the step's message i
(declare-fun participant (Int) Bool) ; p's participant flag
(declare-fun new_participant () Bool) ; the actor's new participant
(declare-fun has_leader (Int) Bool) ; p has recorded a leader
(declare-fun new_has_leader () Bool) ; the actor's new has_leader
(declare-fun leader (Int) Int) ; the leader that p has recorded
(declare-fun new_leader () Int) ; the actor's new leader
; the step sends ELECTION(v)
(define-fun sends_election ((v Int)) Bool
  (and (> out_count 0) (not (out_elected 0)) (= (out_id 0) v)))
; the step sends ELECTED(v)
(define-fun sends_elected ((v Int)) Bool (and (> out_count 0) (out_elected 0) (= (out_id 0) v)))
; the step sends an ELECTED
(define-fun announces () Bool (and (> out_count 0) (out_elected 0)))
(declare-fun sent_election (Int Int) Bool) ; p has at some time sent ELECTION(v)
(declare-fun sent_elected (Int Int) Bool) ; p has at some time sent ELECTED(v)
; a process starts, or gets a message that can come
(define-fun step () Bool
  (and (process actor)
       (or on_start (ite x_elected (sent_elected inlink x) (sent_election inlink x)))))
; the actor may start
(define-fun can_start () Bool (and (not (participant actor)) (not (has_leader actor))))
; the step follows the rule start
(define-fun rule.start () Bool
  (and on_start (not (participant actor)) (not (has_leader actor)) new_participant
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 1)
       (not (out_elected 0)) (= (out_id 0) me)))
; the step follows the rule forward
(define-fun rule.forward () Bool
  (and on_election (> x me) new_participant (= new_has_leader (has_leader actor))
       (= new_leader (leader actor)) (= out_count 1) (not (out_elected 0)) (= (out_id 0) x)))
; the step follows the rule replace
(define-fun rule.replace () Bool
  (and on_election (< x me) (not (participant actor)) new_participant
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 1)
       (not (out_elected 0)) (= (out_id 0) me)))
; the step follows the rule discard
(define-fun rule.discard () Bool
  (and on_election (< x me) (participant actor) (= new_participant (participant actor))
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 0)))
; the step follows the rule win
(define-fun rule.win () Bool
  (and on_election (= x me) (not new_participant) new_has_leader (= new_leader me) (= out_count 1)
       (out_elected 0) (= (out_id 0) me)))
; the step follows the rule relay
(define-fun rule.relay () Bool
  (and on_elected (distinct x me) (not new_participant) new_has_leader (= new_leader x)
       (= out_count 1) (out_elected 0) (= (out_id 0) x)))
; the step follows the rule finish
(define-fun rule.finish () Bool
  (and on_elected (= x me) (not new_participant) new_has_leader (= new_leader me) (= out_count 0)))
; participant after the step
(define-fun participant.next ((p Int)) Bool (ite (= p actor) new_participant (participant p)))
; has_leader after the step
(define-fun has_leader.next ((p Int)) Bool (ite (= p actor) new_has_leader (has_leader p)))
; leader after the step
(define-fun leader.next ((p Int)) Int (ite (= p actor) new_leader (leader p)))
; sent_election after the step
(define-fun sent_election.next ((p Int) (v Int)) Bool
  (or (sent_election p v) (and (= p actor) (sends_election v))))
; sent_elected after the step
(define-fun sent_elected.next ((p Int) (v Int)) Bool
  (or (sent_elected p v) (and (= p actor) (sends_elected v))))

; ---- Formulas. Each is meant for all values of its parameters
; There is at least one process.
(define-fun some_process () Bool (>= n 1))
; Position 0 has the largest id.
(define-fun largest_first ((p Int)) Bool (=> (process p) (<= (id p) max_id)))
; No two processes have the same id.
(define-fun unique_ids ((p Int)) Bool (=> (process p) (= (pos (id p)) p)))
(define-fun initial_participant ((p Int)) Bool (=> (process p) (not (participant p))))
(define-fun initial_has_leader ((p Int)) Bool (=> (process p) (not (has_leader p))))
(define-fun initial_sent_election ((p Int) (v Int)) Bool (=> (process p) (not (sent_election p v))))
(define-fun initial_sent_elected ((p Int) (v Int)) Bool (=> (process p) (not (sent_elected p v))))
; An ELECTION carries the id of a process between the largest id and the sender. So no smaller id
; ever gets past the largest.
(define-fun origin ((p Int) (v Int)) Bool
  (=> (and (process p) (sent_election p v)) (and (is_id v) (<= (pos v) p))))
; Every ELECTED carries the largest id.
(define-fun elected_max ((p Int) (v Int)) Bool
  (=> (and (process p) (sent_elected p v)) (= v max_id)))
; A recorded leader is the largest id.
(define-fun leader_max ((p Int)) Bool (=> (and (process p) (has_leader p)) (= (leader p) max_id)))

; ---- Axioms
(assert some_process)
(assert (and (largest_first 0) (largest_first 1) (largest_first 2)))
(assert (and (unique_ids 0) (unique_ids 1) (unique_ids 2)))

; Arbitrary values, at which an obligation tries to make its formula false.
(declare-const p Int)
(declare-const q Int)
(declare-const i Int)
(declare-const j Int)
(declare-const v Int)

; A small ring, for which the cases that are spelled out are all that there are.
(assert (= n 3))
(assert (and (<= 1 v) (<= v 3)))
(assert (and (<= 1 x) (<= x 3)))
(assert (and (<= 1 (id 0)) (<= (id 0) 3)))
(assert (and (<= 1 (id 1)) (<= (id 1) 3)))
(assert (and (<= 1 (id 2)) (<= (id 2) 3)))

; ---- In the initial state
(push 1)
(assert (and (initial_participant 0) (initial_participant 1) (initial_participant 2)))
(assert (and (initial_has_leader 0) (initial_has_leader 1) (initial_has_leader 2)))
(assert (and (initial_sent_election 0 1) (initial_sent_election 0 2) (initial_sent_election 0 3)
             (initial_sent_election 1 1) (initial_sent_election 1 2) (initial_sent_election 1 3)
             (initial_sent_election 2 1) (initial_sent_election 2 2) (initial_sent_election 2 3)))
(assert (and (initial_sent_elected 0 1) (initial_sent_elected 0 2) (initial_sent_elected 0 3)
             (initial_sent_elected 1 1) (initial_sent_elected 1 2) (initial_sent_elected 1 3)
             (initial_sent_elected 2 1) (initial_sent_elected 2 2) (initial_sent_elected 2 3)))

(echo "the axioms and the initial state can hold: expect sat")
(push 1)
(assert true)
(check-sat)
(pop 1)
(pop 1)

; ---- In any state in which these clauses hold
(push 1)
(assert (and (origin 0 1) (origin 0 2) (origin 0 3) (origin 1 1) (origin 1 2) (origin 1 3)
             (origin 2 1) (origin 2 2) (origin 2 3)))
(assert (and (elected_max 0 1) (elected_max 0 2) (elected_max 0 3) (elected_max 1 1)
             (elected_max 1 2) (elected_max 1 3) (elected_max 2 1) (elected_max 2 2)
             (elected_max 2 3)))
(assert (and (leader_max 0) (leader_max 1) (leader_max 2)))

(echo "the premise of one_leader can hold: expect sat")
(push 1)
(assert (and (process p) (process q) (and (has_leader p) (= (leader p) (id p)) (has_leader q) (= (leader q) (id q)))))
(check-sat)
(pop 1)

(echo "the premise of leader_is_largest can hold: expect sat")
(push 1)
(assert (and (process p) (process q) (has_leader p)))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (and (origin 0 1) (origin 0 2) (origin 0 3) (origin 1 1) (origin 1 2) (origin 1 3)
             (origin 2 1) (origin 2 2) (origin 2 3)))
(assert (and (elected_max 0 1) (elected_max 0 2) (elected_max 0 3) (elected_max 1 1)
             (elected_max 1 2) (elected_max 1 3) (elected_max 2 1) (elected_max 2 2)
             (elected_max 2 3)))
(assert (and (leader_max 0) (leader_max 1) (leader_max 2)))
(assert step)

(echo "the premise of only_largest_returns can hold: expect sat")
(push 1)
(assert (or rule.start rule.forward rule.replace rule.discard rule.win rule.relay rule.finish))
(assert (and on_election (= x me)))
(check-sat)
(pop 1)

(echo "start can fire: expect sat")
(push 1)
(assert rule.start)
(assert true)
(check-sat)
(pop 1)

(echo "forward can fire: expect sat")
(push 1)
(assert rule.forward)
(assert true)
(check-sat)
(pop 1)

(echo "replace can fire: expect sat")
(push 1)
(assert rule.replace)
(assert true)
(check-sat)
(pop 1)

(echo "discard can fire: expect sat")
(push 1)
(assert rule.discard)
(assert true)
(check-sat)
(pop 1)

(echo "win can fire: expect sat")
(push 1)
(assert rule.win)
(assert true)
(check-sat)
(pop 1)

(echo "relay can fire: expect sat")
(push 1)
(assert rule.relay)
(assert true)
(check-sat)
(pop 1)

(echo "finish can fire: expect sat")
(push 1)
(assert rule.finish)
(assert true)
(check-sat)
(pop 1)
(pop 1)
(pop 1)

; ======== Model: fifo
(push 1)

; ---- The ring, the state, a step, and the rules as read from the handlers
(declare-fun n () Int) ; the number of processes
; p is a position in the ring
(define-fun process ((p Int)) Bool (and (<= 0 p) (< p n)))
(declare-fun id (Int) Int) ; the id of the process at position p
(declare-fun pos (Int) Int) ; the position of the process whose id is v
; the largest id, which is at position 0
(define-fun max_id () Int (id 0))
; some process has the id v
(define-fun is_id ((v Int)) Bool (and (process (pos v)) (= (id (pos v)) v)))
; the position before p
(define-fun before ((p Int)) Int (ite (= p 0) (- n 1) (- p 1)))
(declare-fun actor () Int) ; the position of the process that takes the step
; the actor's id
(define-fun me () Int (id actor))
; the link into the actor
(define-fun inlink () Int (before actor))
(declare-fun on_start () Bool) ; the step is a start, and not a delivery
(declare-fun x () Int) ; the id in the message that is delivered
(declare-fun x_elected () Bool) ; that message is an ELECTED
; ELECTION(x) arrives
(define-fun on_election () Bool (and (not on_start) (not x_elected)))
; ELECTED(x) arrives
(define-fun on_elected () Bool (and (not on_start) x_elected))
(declare-fun out_count () Int) ; how many messages the step sends
; the index of the step's last message
(define-fun last () Int (- out_count 1))
(declare-fun out_elected (Int) Bool) ; the step's message i, from 0, is an ELECTED
(declare-fun out_id (Int) Int) ; the id in the step's message i
(declare-fun participant (Int) Bool) ; p's participant flag
(declare-fun new_participant () Bool) ; the actor's new participant
(declare-fun has_leader (Int) Bool) ; p has recorded a leader
(declare-fun new_has_leader () Bool) ; the actor's new has_leader
(declare-fun leader (Int) Int) ; the leader that p has recorded
(declare-fun new_leader () Int) ; the actor's new leader
; the step sends ELECTION(v)
(define-fun sends_election ((v Int)) Bool
  (and (> out_count 0) (not (out_elected 0)) (= (out_id 0) v)))
; the step sends ELECTED(v)
(define-fun sends_elected ((v Int)) Bool (and (> out_count 0) (out_elected 0) (= (out_id 0) v)))
; the step sends an ELECTED
(define-fun announces () Bool (and (> out_count 0) (out_elected 0)))
(declare-fun sent (Int) Int) ; how many messages p has sent: the length of link p's log
(declare-fun delivered (Int) Int) ; how many messages link p has delivered
(declare-fun is_elected (Int Int) Bool) ; entry i of link p's log, from 0, is an ELECTED
(declare-fun value (Int Int) Int) ; the id in entry i of link p's log
; link p's log has an entry i
(define-fun logged ((p Int) (i Int)) Bool (and (<= 0 i) (< i (sent p))))
; that entry has not been delivered yet
(define-fun in_flight ((p Int) (i Int)) Bool (and (logged p i) (<= (delivered p) i)))
; how many sends and deliveries link p has left, at most
(define-fun rank ((p Int)) Int (- (* 2 (+ p 2)) (+ (sent p) (delivered p))))
(declare-fun begun () Bool) ; ghost: some process has taken a step
(declare-fun has_heard (Int) Bool) ; ghost: p has received a message
(declare-fun last_heard (Int) Int) ; ghost: the id in the last message that p received
(declare-fun front () Int) ; ghost: the link that the champion was last put on
(declare-fun announced () Bool) ; ghost: the champion is an ELECTED
(declare-fun best () Int) ; ghost: the id in the champion
; the step's last message is the first of all, or is at least the champion
(define-fun takes_over () Bool
  (and (> out_count 0)
       (or (not begun)
           (ite (= (out_elected last) announced) (>= (out_id last) best) (out_elected last)))))
; a process starts, or gets a message that can come
(define-fun step () Bool
  (and (process actor)
       (or on_start
           (and (in_flight inlink (delivered inlink))
                (= x_elected (is_elected inlink (delivered inlink)))
                (= x (value inlink (delivered inlink)))))))
; the actor may start
(define-fun can_start () Bool (and (not (participant actor)) (not (has_leader actor))))
; the step follows the rule start
(define-fun rule.start () Bool
  (and on_start (not (participant actor)) (not (has_leader actor)) new_participant
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 1)
       (not (out_elected 0)) (= (out_id 0) me)))
; the step follows the rule forward
(define-fun rule.forward () Bool
  (and on_election (> x me) new_participant (= new_has_leader (has_leader actor))
       (= new_leader (leader actor)) (= out_count 1) (not (out_elected 0)) (= (out_id 0) x)))
; the step follows the rule replace
(define-fun rule.replace () Bool
  (and on_election (< x me) (not (participant actor)) new_participant
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 1)
       (not (out_elected 0)) (= (out_id 0) me)))
; the step follows the rule discard
(define-fun rule.discard () Bool
  (and on_election (< x me) (participant actor) (= new_participant (participant actor))
       (= new_has_leader (has_leader actor)) (= new_leader (leader actor)) (= out_count 0)))
; the step follows the rule win
(define-fun rule.win () Bool
  (and on_election (= x me) (not new_participant) new_has_leader (= new_leader me) (= out_count 1)
       (out_elected 0) (= (out_id 0) me)))
; the step follows the rule relay
(define-fun rule.relay () Bool
  (and on_elected (distinct x me) (not new_participant) new_has_leader (= new_leader x)
       (= out_count 1) (out_elected 0) (= (out_id 0) x)))
; the step follows the rule finish
(define-fun rule.finish () Bool
  (and on_elected (= x me) (not new_participant) new_has_leader (= new_leader me) (= out_count 0)))
; participant after the step
(define-fun participant.next ((p Int)) Bool (ite (= p actor) new_participant (participant p)))
; has_leader after the step
(define-fun has_leader.next ((p Int)) Bool (ite (= p actor) new_has_leader (has_leader p)))
; leader after the step
(define-fun leader.next ((p Int)) Int (ite (= p actor) new_leader (leader p)))
; sent after the step
(define-fun sent.next ((p Int)) Int (ite (= p actor) (+ (sent p) out_count) (sent p)))
; delivered after the step
(define-fun delivered.next ((p Int)) Int
  (ite (and (= p inlink) (not on_start)) (+ (delivered p) 1) (delivered p)))
; is_elected after the step
(define-fun is_elected.next ((p Int) (i Int)) Bool
  (ite (and (= p actor) (>= i (sent p))) (out_elected (- i (sent p))) (is_elected p i)))
; value after the step
(define-fun value.next ((p Int) (i Int)) Int
  (ite (and (= p actor) (>= i (sent p))) (out_id (- i (sent p))) (value p i)))
; begun after the step
(define-fun begun.next () Bool true)
; has_heard after the step
(define-fun has_heard.next ((p Int)) Bool (or (has_heard p) (and (= p actor) (not on_start))))
; last_heard after the step
(define-fun last_heard.next ((p Int)) Int (ite (and (= p actor) (not on_start)) x (last_heard p)))
; front after the step
(define-fun front.next () Int (ite takes_over actor front))
; announced after the step
(define-fun announced.next () Bool (ite takes_over (out_elected last) announced))
; best after the step
(define-fun best.next () Int (ite takes_over (out_id last) best))
; logged after the step
(define-fun logged.next ((p Int) (i Int)) Bool (and (<= 0 i) (< i (sent.next p))))
; in_flight after the step
(define-fun in_flight.next ((p Int) (i Int)) Bool (and (logged.next p i) (<= (delivered.next p) i)))
; rank after the step
(define-fun rank.next ((p Int)) Int (- (* 2 (+ p 2)) (+ (sent.next p) (delivered.next p))))

; ---- Formulas. Each is meant for all values of its parameters
; There is at least one process.
(define-fun some_process () Bool (>= n 1))
; Position 0 has the largest id.
(define-fun largest_first ((p Int)) Bool (=> (process p) (<= (id p) max_id)))
; No two processes have the same id.
(define-fun unique_ids ((p Int)) Bool (=> (process p) (= (pos (id p)) p)))
; An ELECTION carries the id of a process between the largest id and the sender. So no smaller id
; ever gets past the largest.
(define-fun origin ((p Int) (i Int)) Bool
  (=> (and (process p) (logged p i) (not (is_elected p i)))
      (and (is_id (value p i)) (<= (pos (value p i)) p))))
; Every ELECTED carries the largest id.
(define-fun elected_max ((p Int) (i Int)) Bool
  (=> (and (process p) (logged p i) (is_elected p i)) (= (value p i) max_id)))
; A recorded leader is the largest id.
(define-fun leader_max ((p Int)) Bool (=> (and (process p) (has_leader p)) (= (leader p) max_id)))
; A link delivers no more than was sent.
(define-fun counters ((p Int)) Bool
  (=> (process p) (and (<= 0 (delivered p)) (<= (delivered p) (sent p)))))
; A process has sent something just when it is a participant or knows the leader.
(define-fun active ((p Int)) Bool
  (=> (process p) (= (> (sent p) 0) (or (participant p) (has_leader p)))))
; A process that knows the leader is no participant.
(define-fun cleared ((p Int)) Bool (=> (and (process p) (has_leader p)) (not (participant p))))
; A process sends ELECTIONs with rising ids, and nothing after an ELECTED.
(define-fun increasing ((p Int) (i Int) (j Int)) Bool
  (=> (and (process p) (logged p i) (logged p j) (< i j))
      (and (not (is_elected p i)) (or (is_elected p j) (< (value p i) (value p j))))))
; An id that a process has sent is its own, or at most the last that it received.
(define-fun causal ((p Int) (i Int)) Bool
  (=> (and (process p) (logged p i) (distinct (value p i) (id p)))
      (and (has_heard p) (<= (value p i) (last_heard p)))))
; The last id that a process received is the last that its incoming link delivered.
(define-fun heard ((p Int) (q Int)) Bool
  (=> (and (process p) (process q) (= p (before q)) (has_heard q))
      (and (> (delivered p) 0) (= (last_heard q) (value p (- (delivered p) 1))))))
; The champion is the last entry of the front link.
(define-fun champion () Bool
  (=> begun
      (and (process front) (> (sent front) 0) (= (is_elected front (- (sent front) 1)) announced)
           (= (value front (- (sent front) 1)) best))))
; No message beats the champion, and no ELECTED is ahead of it.
(define-fun top ((p Int) (i Int)) Bool
  (=> (and (process p) (logged p i))
      (and (<= (value p i) best) (=> (is_elected p i) (and announced (<= p front))))))
; The champion is at least the id of each process that has sent something.
(define-fun awake ((p Int)) Bool (=> (and (process p) (> (sent p) 0)) (and begun (<= (id p) best))))
; The champion is in flight until the announcement has gone all the way round.
(define-fun alive () Bool
  (=> begun (or (< (delivered front) (sent front)) (and announced (= front (- n 1))))))
; Only the front link has the largest id in flight.
(define-fun one_token ((p Int) (i Int)) Bool
  (=> (and (process p) (in_flight p i) (= (value p i) max_id)) (= p front)))
; No ELECTION is in flight behind the largest id's, and none once that has won.
(define-fun swept ((p Int) (i Int)) Bool
  (=> (and (process p) (in_flight p i) (not (is_elected p i)))
      (and (not announced) (=> (= best max_id) (>= p front)))))
; Each process that the largest id has passed has sent something.
(define-fun woken ((p Int)) Bool
  (=> (and (process p) (or announced (and begun (= best max_id) (<= p front)))) (> (sent p) 0)))
; Just those know the leader whom the announcement has passed.
(define-fun knows ((p Int)) Bool (=> (process p) (= (has_leader p) (and announced (<= p front)))))
; The last message of a process that knows the leader is an ELECTED.
(define-fun passed_on ((p Int)) Bool
  (=> (and (process p) (has_leader p)) (is_elected p (- (sent p) 1))))
; A process has sent at most one message more than it has received.
(define-fun paced ((p Int) (q Int)) Bool
  (=> (and (process p) (process q) (= p (before q))) (<= (sent q) (+ (delivered p) 1))))
; The process at position p sends at most p + 1 messages, and one more with the result.
(define-fun budget ((p Int)) Bool (=> (process p) (<= (sent p) (+ p (ite (has_leader p) 2 1)))))
; Nothing is in flight.
(define-fun quiet ((p Int)) Bool (=> (process p) (= (delivered p) (sent p))))
(define-fun initial_participant ((p Int)) Bool (=> (process p) (not (participant p))))
(define-fun initial_has_leader ((p Int)) Bool (=> (process p) (not (has_leader p))))
(define-fun initial_sent ((p Int)) Bool (=> (process p) (= (sent p) 0)))
(define-fun initial_delivered ((p Int)) Bool (=> (process p) (= (delivered p) 0)))
(define-fun initial_begun () Bool (not begun))
(define-fun initial_has_heard ((p Int)) Bool (=> (process p) (not (has_heard p))))
(define-fun initial_announced () Bool (not announced))

; ---- Axioms
(assert some_process)
(assert (and (largest_first 0) (largest_first 1) (largest_first 2)))
(assert (and (unique_ids 0) (unique_ids 1) (unique_ids 2)))

; Arbitrary values, at which an obligation tries to make its formula false.
(declare-const p Int)
(declare-const q Int)
(declare-const i Int)
(declare-const j Int)
(declare-const v Int)

; A small ring, for which the cases that are spelled out are all that there are.
(assert (= n 3))
(assert (and (<= 1 v) (<= v 3)))
(assert (and (<= 1 x) (<= x 3)))
(assert (and (<= 1 (id 0)) (<= (id 0) 3)))
(assert (and (<= 1 (id 1)) (<= (id 1) 3)))
(assert (and (<= 1 (id 2)) (<= (id 2) 3)))
(assert (<= (sent 0) 5))
(assert (<= (sent 1) 5))
(assert (<= (sent 2) 5))

; ---- In any state in which these clauses hold and nothing is in flight
(push 1)
(assert (and (origin 0 0) (origin 0 1) (origin 0 2) (origin 0 3) (origin 0 4) (origin 1 0)
             (origin 1 1) (origin 1 2) (origin 1 3) (origin 1 4) (origin 2 0) (origin 2 1)
             (origin 2 2) (origin 2 3) (origin 2 4)))
(assert (and (elected_max 0 0) (elected_max 0 1) (elected_max 0 2) (elected_max 0 3)
             (elected_max 0 4) (elected_max 1 0) (elected_max 1 1) (elected_max 1 2)
             (elected_max 1 3) (elected_max 1 4) (elected_max 2 0) (elected_max 2 1)
             (elected_max 2 2) (elected_max 2 3) (elected_max 2 4)))
(assert (and (leader_max 0) (leader_max 1) (leader_max 2)))
(assert (and (counters 0) (counters 1) (counters 2)))
(assert (and (active 0) (active 1) (active 2)))
(assert (and (cleared 0) (cleared 1) (cleared 2)))
(assert (and (increasing 0 0 0) (increasing 0 0 1) (increasing 0 0 2) (increasing 0 0 3)
             (increasing 0 0 4) (increasing 0 1 0) (increasing 0 1 1) (increasing 0 1 2)
             (increasing 0 1 3) (increasing 0 1 4) (increasing 0 2 0) (increasing 0 2 1)
             (increasing 0 2 2) (increasing 0 2 3) (increasing 0 2 4) (increasing 0 3 0)
             (increasing 0 3 1) (increasing 0 3 2) (increasing 0 3 3) (increasing 0 3 4)
             (increasing 0 4 0) (increasing 0 4 1) (increasing 0 4 2) (increasing 0 4 3)
             (increasing 0 4 4) (increasing 1 0 0) (increasing 1 0 1) (increasing 1 0 2)
             (increasing 1 0 3) (increasing 1 0 4) (increasing 1 1 0) (increasing 1 1 1)
             (increasing 1 1 2) (increasing 1 1 3) (increasing 1 1 4) (increasing 1 2 0)
             (increasing 1 2 1) (increasing 1 2 2) (increasing 1 2 3) (increasing 1 2 4)
             (increasing 1 3 0) (increasing 1 3 1) (increasing 1 3 2) (increasing 1 3 3)
             (increasing 1 3 4) (increasing 1 4 0) (increasing 1 4 1) (increasing 1 4 2)
             (increasing 1 4 3) (increasing 1 4 4) (increasing 2 0 0) (increasing 2 0 1)
             (increasing 2 0 2) (increasing 2 0 3) (increasing 2 0 4) (increasing 2 1 0)
             (increasing 2 1 1) (increasing 2 1 2) (increasing 2 1 3) (increasing 2 1 4)
             (increasing 2 2 0) (increasing 2 2 1) (increasing 2 2 2) (increasing 2 2 3)
             (increasing 2 2 4) (increasing 2 3 0) (increasing 2 3 1) (increasing 2 3 2)
             (increasing 2 3 3) (increasing 2 3 4) (increasing 2 4 0) (increasing 2 4 1)
             (increasing 2 4 2) (increasing 2 4 3) (increasing 2 4 4)))
(assert (and (causal 0 0) (causal 0 1) (causal 0 2) (causal 0 3) (causal 0 4) (causal 1 0)
             (causal 1 1) (causal 1 2) (causal 1 3) (causal 1 4) (causal 2 0) (causal 2 1)
             (causal 2 2) (causal 2 3) (causal 2 4)))
(assert (and (heard 0 0) (heard 0 1) (heard 0 2) (heard 1 0) (heard 1 1) (heard 1 2) (heard 2 0)
             (heard 2 1) (heard 2 2)))
(assert champion)
(assert (and (top 0 0) (top 0 1) (top 0 2) (top 0 3) (top 0 4) (top 1 0) (top 1 1) (top 1 2)
             (top 1 3) (top 1 4) (top 2 0) (top 2 1) (top 2 2) (top 2 3) (top 2 4)))
(assert (and (awake 0) (awake 1) (awake 2)))
(assert alive)
(assert (and (one_token 0 0) (one_token 0 1) (one_token 0 2) (one_token 0 3) (one_token 0 4)
             (one_token 1 0) (one_token 1 1) (one_token 1 2) (one_token 1 3) (one_token 1 4)
             (one_token 2 0) (one_token 2 1) (one_token 2 2) (one_token 2 3) (one_token 2 4)))
(assert (and (swept 0 0) (swept 0 1) (swept 0 2) (swept 0 3) (swept 0 4) (swept 1 0) (swept 1 1)
             (swept 1 2) (swept 1 3) (swept 1 4) (swept 2 0) (swept 2 1) (swept 2 2) (swept 2 3)
             (swept 2 4)))
(assert (and (woken 0) (woken 1) (woken 2)))
(assert (and (knows 0) (knows 1) (knows 2)))
(assert (and (passed_on 0) (passed_on 1) (passed_on 2)))
(assert (and (paced 0 0) (paced 0 1) (paced 0 2) (paced 1 0) (paced 1 1) (paced 1 2) (paced 2 0)
             (paced 2 1) (paced 2 2)))
(assert (and (budget 0) (budget 1) (budget 2)))
(assert (and (quiet 0) (quiet 1) (quiet 2)))

(echo "the premise of leader_declared can hold: expect sat")
(push 1)
(assert begun)
(check-sat)
(pop 1)

(echo "the premise of all_know can hold: expect sat")
(push 1)
(assert (and (process p) begun))
(check-sat)
(pop 1)

(echo "the premise of no_flag_left can hold: expect sat")
(push 1)
(assert (process p))
(check-sat)
(pop 1)

(echo "the premise of all_crossed can hold: expect sat")
(push 1)
(assert (and (process p) begun))
(check-sat)
(pop 1)
(pop 1)

; ---- In the initial state
(push 1)
(assert (and (initial_participant 0) (initial_participant 1) (initial_participant 2)))
(assert (and (initial_has_leader 0) (initial_has_leader 1) (initial_has_leader 2)))
(assert (and (initial_sent 0) (initial_sent 1) (initial_sent 2)))
(assert (and (initial_delivered 0) (initial_delivered 1) (initial_delivered 2)))
(assert initial_begun)
(assert (and (initial_has_heard 0) (initial_has_heard 1) (initial_has_heard 2)))
(assert initial_announced)

(echo "the axioms and the initial state can hold: expect sat")
(push 1)
(assert true)
(check-sat)
(pop 1)

(echo "the premise of can_begin can hold: expect sat")
(push 1)
(assert (process actor))
(check-sat)
(pop 1)
(pop 1)

; ---- In any state in which these clauses hold
(push 1)
(assert (and (origin 0 0) (origin 0 1) (origin 0 2) (origin 0 3) (origin 0 4) (origin 1 0)
             (origin 1 1) (origin 1 2) (origin 1 3) (origin 1 4) (origin 2 0) (origin 2 1)
             (origin 2 2) (origin 2 3) (origin 2 4)))
(assert (and (elected_max 0 0) (elected_max 0 1) (elected_max 0 2) (elected_max 0 3)
             (elected_max 0 4) (elected_max 1 0) (elected_max 1 1) (elected_max 1 2)
             (elected_max 1 3) (elected_max 1 4) (elected_max 2 0) (elected_max 2 1)
             (elected_max 2 2) (elected_max 2 3) (elected_max 2 4)))
(assert (and (leader_max 0) (leader_max 1) (leader_max 2)))
(assert (and (counters 0) (counters 1) (counters 2)))
(assert (and (active 0) (active 1) (active 2)))
(assert (and (cleared 0) (cleared 1) (cleared 2)))
(assert (and (increasing 0 0 0) (increasing 0 0 1) (increasing 0 0 2) (increasing 0 0 3)
             (increasing 0 0 4) (increasing 0 1 0) (increasing 0 1 1) (increasing 0 1 2)
             (increasing 0 1 3) (increasing 0 1 4) (increasing 0 2 0) (increasing 0 2 1)
             (increasing 0 2 2) (increasing 0 2 3) (increasing 0 2 4) (increasing 0 3 0)
             (increasing 0 3 1) (increasing 0 3 2) (increasing 0 3 3) (increasing 0 3 4)
             (increasing 0 4 0) (increasing 0 4 1) (increasing 0 4 2) (increasing 0 4 3)
             (increasing 0 4 4) (increasing 1 0 0) (increasing 1 0 1) (increasing 1 0 2)
             (increasing 1 0 3) (increasing 1 0 4) (increasing 1 1 0) (increasing 1 1 1)
             (increasing 1 1 2) (increasing 1 1 3) (increasing 1 1 4) (increasing 1 2 0)
             (increasing 1 2 1) (increasing 1 2 2) (increasing 1 2 3) (increasing 1 2 4)
             (increasing 1 3 0) (increasing 1 3 1) (increasing 1 3 2) (increasing 1 3 3)
             (increasing 1 3 4) (increasing 1 4 0) (increasing 1 4 1) (increasing 1 4 2)
             (increasing 1 4 3) (increasing 1 4 4) (increasing 2 0 0) (increasing 2 0 1)
             (increasing 2 0 2) (increasing 2 0 3) (increasing 2 0 4) (increasing 2 1 0)
             (increasing 2 1 1) (increasing 2 1 2) (increasing 2 1 3) (increasing 2 1 4)
             (increasing 2 2 0) (increasing 2 2 1) (increasing 2 2 2) (increasing 2 2 3)
             (increasing 2 2 4) (increasing 2 3 0) (increasing 2 3 1) (increasing 2 3 2)
             (increasing 2 3 3) (increasing 2 3 4) (increasing 2 4 0) (increasing 2 4 1)
             (increasing 2 4 2) (increasing 2 4 3) (increasing 2 4 4)))
(assert (and (causal 0 0) (causal 0 1) (causal 0 2) (causal 0 3) (causal 0 4) (causal 1 0)
             (causal 1 1) (causal 1 2) (causal 1 3) (causal 1 4) (causal 2 0) (causal 2 1)
             (causal 2 2) (causal 2 3) (causal 2 4)))
(assert (and (heard 0 0) (heard 0 1) (heard 0 2) (heard 1 0) (heard 1 1) (heard 1 2) (heard 2 0)
             (heard 2 1) (heard 2 2)))
(assert champion)
(assert (and (top 0 0) (top 0 1) (top 0 2) (top 0 3) (top 0 4) (top 1 0) (top 1 1) (top 1 2)
             (top 1 3) (top 1 4) (top 2 0) (top 2 1) (top 2 2) (top 2 3) (top 2 4)))
(assert (and (awake 0) (awake 1) (awake 2)))
(assert alive)
(assert (and (one_token 0 0) (one_token 0 1) (one_token 0 2) (one_token 0 3) (one_token 0 4)
             (one_token 1 0) (one_token 1 1) (one_token 1 2) (one_token 1 3) (one_token 1 4)
             (one_token 2 0) (one_token 2 1) (one_token 2 2) (one_token 2 3) (one_token 2 4)))
(assert (and (swept 0 0) (swept 0 1) (swept 0 2) (swept 0 3) (swept 0 4) (swept 1 0) (swept 1 1)
             (swept 1 2) (swept 1 3) (swept 1 4) (swept 2 0) (swept 2 1) (swept 2 2) (swept 2 3)
             (swept 2 4)))
(assert (and (woken 0) (woken 1) (woken 2)))
(assert (and (knows 0) (knows 1) (knows 2)))
(assert (and (passed_on 0) (passed_on 1) (passed_on 2)))
(assert (and (paced 0 0) (paced 0 1) (paced 0 2) (paced 1 0) (paced 1 1) (paced 1 2) (paced 2 0)
             (paced 2 1) (paced 2 2)))
(assert (and (budget 0) (budget 1) (budget 2)))

(echo "the premise of rank_bounded can hold: expect sat")
(push 1)
(assert (process p))
(check-sat)
(pop 1)

(echo "the premise of same_leader can hold: expect sat")
(push 1)
(assert (and (process p) (process q) (and (has_leader p) (has_leader q))))
(check-sat)
(pop 1)

(echo "the premise of few_elections can hold: expect sat")
(push 1)
(assert (and (process p) (and (logged p i) (not (is_elected p i)))))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (and (origin 0 0) (origin 0 1) (origin 0 2) (origin 0 3) (origin 0 4) (origin 1 0)
             (origin 1 1) (origin 1 2) (origin 1 3) (origin 1 4) (origin 2 0) (origin 2 1)
             (origin 2 2) (origin 2 3) (origin 2 4)))
(assert (and (elected_max 0 0) (elected_max 0 1) (elected_max 0 2) (elected_max 0 3)
             (elected_max 0 4) (elected_max 1 0) (elected_max 1 1) (elected_max 1 2)
             (elected_max 1 3) (elected_max 1 4) (elected_max 2 0) (elected_max 2 1)
             (elected_max 2 2) (elected_max 2 3) (elected_max 2 4)))
(assert (and (leader_max 0) (leader_max 1) (leader_max 2)))
(assert (and (counters 0) (counters 1) (counters 2)))
(assert (and (active 0) (active 1) (active 2)))
(assert (and (cleared 0) (cleared 1) (cleared 2)))
(assert (and (increasing 0 0 0) (increasing 0 0 1) (increasing 0 0 2) (increasing 0 0 3)
             (increasing 0 0 4) (increasing 0 1 0) (increasing 0 1 1) (increasing 0 1 2)
             (increasing 0 1 3) (increasing 0 1 4) (increasing 0 2 0) (increasing 0 2 1)
             (increasing 0 2 2) (increasing 0 2 3) (increasing 0 2 4) (increasing 0 3 0)
             (increasing 0 3 1) (increasing 0 3 2) (increasing 0 3 3) (increasing 0 3 4)
             (increasing 0 4 0) (increasing 0 4 1) (increasing 0 4 2) (increasing 0 4 3)
             (increasing 0 4 4) (increasing 1 0 0) (increasing 1 0 1) (increasing 1 0 2)
             (increasing 1 0 3) (increasing 1 0 4) (increasing 1 1 0) (increasing 1 1 1)
             (increasing 1 1 2) (increasing 1 1 3) (increasing 1 1 4) (increasing 1 2 0)
             (increasing 1 2 1) (increasing 1 2 2) (increasing 1 2 3) (increasing 1 2 4)
             (increasing 1 3 0) (increasing 1 3 1) (increasing 1 3 2) (increasing 1 3 3)
             (increasing 1 3 4) (increasing 1 4 0) (increasing 1 4 1) (increasing 1 4 2)
             (increasing 1 4 3) (increasing 1 4 4) (increasing 2 0 0) (increasing 2 0 1)
             (increasing 2 0 2) (increasing 2 0 3) (increasing 2 0 4) (increasing 2 1 0)
             (increasing 2 1 1) (increasing 2 1 2) (increasing 2 1 3) (increasing 2 1 4)
             (increasing 2 2 0) (increasing 2 2 1) (increasing 2 2 2) (increasing 2 2 3)
             (increasing 2 2 4) (increasing 2 3 0) (increasing 2 3 1) (increasing 2 3 2)
             (increasing 2 3 3) (increasing 2 3 4) (increasing 2 4 0) (increasing 2 4 1)
             (increasing 2 4 2) (increasing 2 4 3) (increasing 2 4 4)))
(assert (and (causal 0 0) (causal 0 1) (causal 0 2) (causal 0 3) (causal 0 4) (causal 1 0)
             (causal 1 1) (causal 1 2) (causal 1 3) (causal 1 4) (causal 2 0) (causal 2 1)
             (causal 2 2) (causal 2 3) (causal 2 4)))
(assert (and (heard 0 0) (heard 0 1) (heard 0 2) (heard 1 0) (heard 1 1) (heard 1 2) (heard 2 0)
             (heard 2 1) (heard 2 2)))
(assert champion)
(assert (and (top 0 0) (top 0 1) (top 0 2) (top 0 3) (top 0 4) (top 1 0) (top 1 1) (top 1 2)
             (top 1 3) (top 1 4) (top 2 0) (top 2 1) (top 2 2) (top 2 3) (top 2 4)))
(assert (and (awake 0) (awake 1) (awake 2)))
(assert alive)
(assert (and (one_token 0 0) (one_token 0 1) (one_token 0 2) (one_token 0 3) (one_token 0 4)
             (one_token 1 0) (one_token 1 1) (one_token 1 2) (one_token 1 3) (one_token 1 4)
             (one_token 2 0) (one_token 2 1) (one_token 2 2) (one_token 2 3) (one_token 2 4)))
(assert (and (swept 0 0) (swept 0 1) (swept 0 2) (swept 0 3) (swept 0 4) (swept 1 0) (swept 1 1)
             (swept 1 2) (swept 1 3) (swept 1 4) (swept 2 0) (swept 2 1) (swept 2 2) (swept 2 3)
             (swept 2 4)))
(assert (and (woken 0) (woken 1) (woken 2)))
(assert (and (knows 0) (knows 1) (knows 2)))
(assert (and (passed_on 0) (passed_on 1) (passed_on 2)))
(assert (and (paced 0 0) (paced 0 1) (paced 0 2) (paced 1 0) (paced 1 1) (paced 1 2) (paced 2 0)
             (paced 2 1) (paced 2 2)))
(assert (and (budget 0) (budget 1) (budget 2)))
(assert step)

(echo "the premise of rank_never_rises can hold: expect sat")
(push 1)
(assert (or rule.start rule.forward rule.replace rule.discard rule.win rule.relay rule.finish))
(assert (process p))
(check-sat)
(pop 1)

(echo "the premise of rank_falls can hold: expect sat")
(push 1)
(assert (or rule.start rule.forward rule.replace rule.discard rule.win rule.relay rule.finish))
(assert (and (process p) (= p (ite on_start actor inlink))))
(check-sat)
(pop 1)

(echo "the premise of one_issuer can hold: expect sat")
(push 1)
(assert (or rule.start rule.forward rule.replace rule.discard rule.win rule.relay rule.finish))
(assert (and announces (not on_elected)))
(check-sat)
(pop 1)

(echo "the premise of no_repeat can hold: expect sat")
(push 1)
(assert (or rule.start rule.forward rule.replace rule.discard rule.win rule.relay rule.finish))
(assert (and (process p) (and (logged.next p i) (is_elected.next p i) (logged.next p j) (is_elected.next p j))))
(check-sat)
(pop 1)

(echo "start can fire: expect sat")
(push 1)
(assert rule.start)
(assert true)
(check-sat)
(pop 1)

(echo "forward can fire: expect sat")
(push 1)
(assert rule.forward)
(assert true)
(check-sat)
(pop 1)

(echo "replace can fire: expect sat")
(push 1)
(assert rule.replace)
(assert true)
(check-sat)
(pop 1)

(echo "discard can fire: expect sat")
(push 1)
(assert rule.discard)
(assert true)
(check-sat)
(pop 1)

(echo "win can fire: expect sat")
(push 1)
(assert rule.win)
(assert true)
(check-sat)
(pop 1)

(echo "relay can fire: expect sat")
(push 1)
(assert rule.relay)
(assert true)
(check-sat)
(pop 1)

(echo "finish can fire: expect sat")
(push 1)
(assert rule.finish)
(assert true)
(check-sat)
(pop 1)
(pop 1)
(pop 1)
