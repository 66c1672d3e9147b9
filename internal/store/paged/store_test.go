package paged_test

import (
	"testing"

	"github.com/ecsctl/ecsctl/internal/store/backend"
	"github.com/ecsctl/ecsctl/internal/store/backend/backendtest"
	"github.com/ecsctl/ecsctl/internal/store/paged"
)

func TestConformance(t *testing.T) {
	backendtest.Run(t, func(*testing.T) backend.Backend { return paged.New() })
}
