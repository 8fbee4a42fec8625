; Theorem announce-once for chang-roberts, on FIFO links: the announcement is issued once and
; crosses each link once. The clauses that it assumes are proved in lemma-fifo.smt2. Each obligation
; asks for a counterexample, so unsat proves it, for every n >= 1.
;
; Written by `python -m checker prove`. Run it with `z3 FILE` or `cvc5 --incremental FILE`.
; Positions are 0 to n-1, with the largest id at 0, and link p is the one out of position p. A name
; that ends in .next is a value after the step.
;
(set-logic UFLIA)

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
(declare-fun out_elected (Int) Bool) ; the step's message i, from 0, is an ELECTED
(declare-fun out_id (Int) Int) ; the id in the step's message i
(declare-fun participant (Int) Bool) ; p's participant flag
(declare-fun new_participant () Bool) ; the actor's new participant
(declare-fun has_leader (Int) Bool) ; p has recorded a leader
(declare-fun new_has_leader () Bool) ; the actor's new has_leader
(declare-fun leader (Int) Int) ; the leader that p has recorded
(declare-fun new_leader () Int) ; the actor's new leader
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
(declare-fun begun () Bool) ; ghost: some process has taken a step
(declare-fun has_heard (Int) Bool) ; ghost: p has received a message
(declare-fun front () Int) ; ghost: the link that the champion was last put on
(declare-fun announced () Bool) ; ghost: the champion is an ELECTED
(declare-fun best () Int) ; ghost: the id in the champion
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
; sent after the step
(define-fun sent.next ((p Int)) Int (ite (= p actor) (+ (sent p) out_count) (sent p)))
; is_elected after the step
(define-fun is_elected.next ((p Int) (i Int)) Bool
  (ite (and (= p actor) (>= i (sent p))) (out_elected (- i (sent p))) (is_elected p i)))
; logged after the step
(define-fun logged.next ((p Int) (i Int)) Bool (and (<= 0 i) (< i (sent.next p))))

; ---- Formulas. Each is meant for all values of its parameters
; There is at least one process.
(define-fun some_process () Bool (>= n 1))
; Position 0 has the largest id.
(define-fun largest_first ((p Int)) Bool (=> (process p) (<= (id p) max_id)))
; No two processes have the same id.
(define-fun unique_ids ((p Int)) Bool (=> (process p) (= (pos (id p)) p)))
; At the outset each process may start, so a ring cannot pass by doing nothing.
(define-fun can_begin () Bool (=> (process actor) can_start))
; Only the largest id's owner sends an ELECTED without having received one.
(define-fun one_issuer () Bool (=> (and announces (not on_elected)) (= actor 0)))
; After any step, a link's log has at most one ELECTED.
(define-fun no_repeat ((p Int) (i Int) (j Int)) Bool
  (=> (and (process p) (logged.next p i) (is_elected.next p i) (logged.next p j)
           (is_elected.next p j))
      (= i j)))
; At an end, each link's log ends in an ELECTED.
(define-fun all_crossed ((p Int)) Bool
  (=> (and (process p) begun) (and (> (sent p) 0) (is_elected p (- (sent p) 1)))))
(define-fun initial_participant ((p Int)) Bool (=> (process p) (not (participant p))))
(define-fun initial_has_leader ((p Int)) Bool (=> (process p) (not (has_leader p))))
(define-fun initial_sent ((p Int)) Bool (=> (process p) (= (sent p) 0)))
(define-fun initial_delivered ((p Int)) Bool (=> (process p) (= (delivered p) 0)))
(define-fun initial_begun () Bool (not begun))
(define-fun initial_has_heard ((p Int)) Bool (=> (process p) (not (has_heard p))))
(define-fun initial_announced () Bool (not announced))
; An ELECTION carries the id of a process between the largest id and the sender. So no smaller id
; ever gets past the largest.
(define-fun origin ((p Int) (i Int)) Bool
  (=> (and (process p) (logged p i) (not (is_elected p i)))
      (and (is_id (value p i)) (<= (pos (value p i)) p))))
; Every ELECTED carries the largest id.
(define-fun elected_max ((p Int) (i Int)) Bool
  (=> (and (process p) (logged p i) (is_elected p i)) (= (value p i) max_id)))
; A process sends ELECTIONs with rising ids, and nothing after an ELECTED.
(define-fun increasing ((p Int) (i Int) (j Int)) Bool
  (=> (and (process p) (logged p i) (logged p j) (< i j))
      (and (not (is_elected p i)) (or (is_elected p j) (< (value p i) (value p j))))))
; No message beats the champion, and no ELECTED is ahead of it.
(define-fun top ((p Int) (i Int)) Bool
  (=> (and (process p) (logged p i))
      (and (<= (value p i) best) (=> (is_elected p i) (and announced (<= p front))))))
; Only the front link has the largest id in flight.
(define-fun one_token ((p Int) (i Int)) Bool
  (=> (and (process p) (in_flight p i) (= (value p i) max_id)) (= p front)))
; No ELECTION is in flight behind the largest id's, and none once that has won.
(define-fun swept ((p Int) (i Int)) Bool
  (=> (and (process p) (in_flight p i) (not (is_elected p i)))
      (and (not announced) (=> (= best max_id) (>= p front)))))
; A process has sent something just when it is a participant or knows the leader.
(define-fun active ((p Int)) Bool
  (=> (process p) (= (> (sent p) 0) (or (participant p) (has_leader p)))))
; The champion is the last entry of the front link.
(define-fun champion () Bool
  (=> begun
      (and (process front) (> (sent front) 0) (= (is_elected front (- (sent front) 1)) announced)
           (= (value front (- (sent front) 1)) best))))
; The champion is in flight until the announcement has gone all the way round.
(define-fun alive () Bool
  (=> begun (or (< (delivered front) (sent front)) (and announced (= front (- n 1))))))
; Just those know the leader whom the announcement has passed.
(define-fun knows ((p Int)) Bool (=> (process p) (= (has_leader p) (and announced (<= p front)))))
; The last message of a process that knows the leader is an ELECTED.
(define-fun passed_on ((p Int)) Bool
  (=> (and (process p) (has_leader p)) (is_elected p (- (sent p) 1))))
; Nothing is in flight.
(define-fun quiet ((p Int)) Bool (=> (process p) (= (delivered p) (sent p))))

; ---- Axioms
(assert some_process)
(assert (forall ((p Int)) (largest_first p)))
(assert (forall ((p Int)) (unique_ids p)))

; Arbitrary values, at which an obligation tries to make its formula false.
(declare-const p Int)
(declare-const q Int)
(declare-const i Int)
(declare-const j Int)
(declare-const v Int)

; ---- In the initial state
(push 1)
(assert (forall ((p Int)) (initial_participant p)))
(assert (forall ((p Int)) (initial_has_leader p)))
(assert (forall ((p Int)) (initial_sent p)))
(assert (forall ((p Int)) (initial_delivered p)))
(assert initial_begun)
(assert (forall ((p Int)) (initial_has_heard p)))
(assert initial_announced)

(echo "can_begin holds initially: expect unsat")
(push 1)
(assert (not can_begin))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (origin p i)))
(assert step)

(echo "start satisfies one_issuer: expect unsat")
(push 1)
(assert rule.start)
(assert (not one_issuer))
(check-sat)
(pop 1)

(echo "forward satisfies one_issuer: expect unsat")
(push 1)
(assert rule.forward)
(assert (not one_issuer))
(check-sat)
(pop 1)

(echo "replace satisfies one_issuer: expect unsat")
(push 1)
(assert rule.replace)
(assert (not one_issuer))
(check-sat)
(pop 1)

(echo "discard satisfies one_issuer: expect unsat")
(push 1)
(assert rule.discard)
(assert (not one_issuer))
(check-sat)
(pop 1)

(echo "win satisfies one_issuer: expect unsat")
(push 1)
(assert rule.win)
(assert (not one_issuer))
(check-sat)
(pop 1)

(echo "relay satisfies one_issuer: expect unsat")
(push 1)
(assert rule.relay)
(assert (not one_issuer))
(check-sat)
(pop 1)

(echo "finish satisfies one_issuer: expect unsat")
(push 1)
(assert rule.finish)
(assert (not one_issuer))
(check-sat)
(pop 1)
(pop 1)

; ---- Across any step from a state in which these clauses hold
(push 1)
(assert (forall ((p Int) (i Int)) (elected_max p i)))
(assert (forall ((p Int) (i Int) (j Int)) (increasing p i j)))
(assert (forall ((p Int) (i Int)) (top p i)))
(assert (forall ((p Int) (i Int)) (one_token p i)))
(assert (forall ((p Int) (i Int)) (swept p i)))
(assert step)

(echo "start satisfies no_repeat: expect unsat")
(push 1)
(assert rule.start)
(assert (not (no_repeat p i j)))
(check-sat)
(pop 1)

(echo "forward satisfies no_repeat: expect unsat")
(push 1)
(assert rule.forward)
(assert (not (no_repeat p i j)))
(check-sat)
(pop 1)

(echo "replace satisfies no_repeat: expect unsat")
(push 1)
(assert rule.replace)
(assert (not (no_repeat p i j)))
(check-sat)
(pop 1)

(echo "discard satisfies no_repeat: expect unsat")
(push 1)
(assert rule.discard)
(assert (not (no_repeat p i j)))
(check-sat)
(pop 1)

(echo "win satisfies no_repeat: expect unsat")
(push 1)
(assert rule.win)
(assert (not (no_repeat p i j)))
(check-sat)
(pop 1)

(echo "relay satisfies no_repeat: expect unsat")
(push 1)
(assert rule.relay)
(assert (not (no_repeat p i j)))
(check-sat)
(pop 1)

(echo "finish satisfies no_repeat: expect unsat")
(push 1)
(assert rule.finish)
(assert (not (no_repeat p i j)))
(check-sat)
(pop 1)
(pop 1)

; ---- In any state in which these clauses hold and nothing is in flight
(push 1)
(assert (forall ((p Int)) (active p)))
(assert champion)
(assert alive)
(assert (forall ((p Int)) (knows p)))
(assert (forall ((p Int)) (passed_on p)))
(assert (forall ((p Int)) (quiet p)))

(echo "all_crossed holds: expect unsat")
(push 1)
(assert (not (all_crossed p)))
(check-sat)
(pop 1)
(pop 1)
