; Theorem agreement for chang-roberts, on FIFO links: recorded leaders never differ, and at every
; end all know the leader. The clauses that it assumes are proved in lemma-fifo.smt2. Each
; obligation asks for a counterexample, so unsat proves it, for every n >= 1.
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
(declare-fun actor () Int) ; the position of the process that takes the step
(declare-fun participant (Int) Bool) ; p's participant flag
(declare-fun has_leader (Int) Bool) ; p has recorded a leader
(declare-fun leader (Int) Int) ; the leader that p has recorded
(declare-fun sent (Int) Int) ; how many messages p has sent: the length of link p's log
(declare-fun delivered (Int) Int) ; how many messages link p has delivered
(declare-fun is_elected (Int Int) Bool) ; entry i of link p's log, from 0, is an ELECTED
(declare-fun value (Int Int) Int) ; the id in entry i of link p's log
(declare-fun begun () Bool) ; ghost: some process has taken a step
(declare-fun has_heard (Int) Bool) ; ghost: p has received a message
(declare-fun front () Int) ; ghost: the link that the champion was last put on
(declare-fun announced () Bool) ; ghost: the champion is an ELECTED
(declare-fun best () Int) ; ghost: the id in the champion
; the actor may start
(define-fun can_start () Bool (and (not (participant actor)) (not (has_leader actor))))

; ---- Formulas. Each is meant for all values of its parameters
; There is at least one process.
(define-fun some_process () Bool (>= n 1))
; Position 0 has the largest id.
(define-fun largest_first ((p Int)) Bool (=> (process p) (<= (id p) max_id)))
; No two processes have the same id.
(define-fun unique_ids ((p Int)) Bool (=> (process p) (= (pos (id p)) p)))
; At the outset each process may start, so a ring cannot pass by doing nothing.
(define-fun can_begin () Bool (=> (process actor) can_start))
; Recorded leaders never differ.
(define-fun same_leader ((p Int) (q Int)) Bool
  (=> (and (process p) (process q) (has_leader p) (has_leader q)) (= (leader p) (leader q))))
; At an end, all know a leader.
(define-fun all_know ((p Int)) Bool (=> (and (process p) begun) (has_leader p)))
(define-fun initial_participant ((p Int)) Bool (=> (process p) (not (participant p))))
(define-fun initial_has_leader ((p Int)) Bool (=> (process p) (not (has_leader p))))
(define-fun initial_sent ((p Int)) Bool (=> (process p) (= (sent p) 0)))
(define-fun initial_delivered ((p Int)) Bool (=> (process p) (= (delivered p) 0)))
(define-fun initial_begun () Bool (not begun))
(define-fun initial_has_heard ((p Int)) Bool (=> (process p) (not (has_heard p))))
(define-fun initial_announced () Bool (not announced))
; A recorded leader is the largest id.
(define-fun leader_max ((p Int)) Bool (=> (and (process p) (has_leader p)) (= (leader p) max_id)))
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

; ---- In any state in which these clauses hold
(push 1)
(assert (forall ((p Int)) (leader_max p)))

(echo "same_leader holds: expect unsat")
(push 1)
(assert (not (same_leader p q)))
(check-sat)
(pop 1)
(pop 1)

; ---- In any state in which these clauses hold and nothing is in flight
(push 1)
(assert champion)
(assert alive)
(assert (forall ((p Int)) (knows p)))
(assert (forall ((p Int)) (quiet p)))

(echo "all_know holds: expect unsat")
(push 1)
(assert (not (all_know p)))
(check-sat)
(pop 1)
(pop 1)
